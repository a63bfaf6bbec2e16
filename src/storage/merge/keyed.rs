//! Merges three versions of a sequence whose items have names: properties, list entries, sections or lines.

use rustc_hash::FxHashMap;

use super::Versions;

/// An item's name, and how many earlier items have that name too.
type Key = (String, usize);

/// Lines up the versions of each item, in the order that the merged sequence has.
///
/// Where both sides added items at one place, ours come first, unless `rank` puts theirs earlier.
pub fn line_up<'a, T>(
    sequences: Versions<&'a [T]>,
    name: impl Fn(&T) -> String,
    rank: impl Fn(&T) -> Option<i64>,
) -> Vec<Versions<Option<&'a T>>> {
    let keys = sequences.map(|items| numbered(items.iter().map(&name)));
    let index = |keys: &[Key], items: &'a [T]| keys.iter().cloned().zip(items).collect::<FxHashMap<_, _>>();
    let base = index(&keys.base, sequences.base);
    let (ours, theirs) = (index(&keys.ours, sequences.ours), index(&keys.theirs, sequences.theirs));

    let is_everywhere = |key: &&Key| [&base, &ours, &theirs].iter().all(|side| side.contains_key(*key));
    let they_reordered = keys.theirs.iter().filter(is_everywhere).ne(keys.base.iter().filter(is_everywhere));
    let (leading, following) =
        if they_reordered { (&keys.theirs, &keys.ours) } else { (&keys.ours, &keys.theirs) };
    let rank_of = |key: &Key| rank(ours.get(key).or(theirs.get(key))?);
    let is_shared = |key: &Key| ours.contains_key(key) && theirs.contains_key(key);

    let mut order: Vec<&Key> = leading.iter().collect();
    let mut next = 0;
    for key in following {
        if is_shared(key) {
            let mut positions = (next..order.len()).chain((0..next).rev());
            next = positions.find(|position| order[*position] == key).map_or(next, |position| position + 1);
            continue;
        }
        let comes_first = |other: &Key| rank_of(other).zip(rank_of(key)).is_none_or(|(a, b)| a <= b);
        while order.get(next).is_some_and(|other| !is_shared(other) && comes_first(other)) {
            next += 1;
        }
        order.insert(next, key);
        next += 1;
    }
    let sides = Versions { base: &base, ours: &ours, theirs: &theirs };
    order.into_iter().map(|key| sides.map(|side| side.get(key).copied())).collect()
}

fn numbered(names: impl Iterator<Item = String>) -> Vec<Key> {
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    names
        .map(|name| (name.clone(), *counts.entry(name).and_modify(|count| *count += 1).or_default()))
        .collect()
}

//! Says why an agent's changes must wait for the GM. It reads the changes and the notes before and
//! after them, never the tool's name, so no tool gets round it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::engine::story::knowledge::Holding;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::{link, secret, words};
use crate::model::Kind;
use crate::model::fact::Stance;
use crate::model::time::MINUTES_A_DAY;
use crate::search::analysis::is_function_word;
use crate::storage::change::{Actor, Change, Op, is_json};
use crate::storage::ledger;

pub const SECRET_COMING_OUT: &str = "something would come out of hiding, or go into it";
/// Fewer words than this are a value, not prose.
const PROSE_WORDS: usize = 4;

pub struct Case<'a> {
    /// Before the whole batch: small steps in one batch add up.
    pub start: &'a Campaign,
    pub before: &'a Campaign,
    pub after: &'a Campaign,
    /// The batch's earlier changes, and then this call's.
    pub earlier: &'a [Change],
    pub changes: &'a [Change],
}

impl Case<'_> {
    pub fn verdict(&self) -> Option<&'static str> {
        self.first_of(usize::MAX)
    }

    /// Only what cannot be taken back at the table: a secret out, an arrival or a death.
    pub fn disclosure(&self) -> Option<&'static str> {
        self.first_of(5)
    }

    fn first_of(&self, count: usize) -> Option<&'static str> {
        let paths: BTreeSet<String> =
            self.changes.iter().map(|change| moved(self.changes, &change.note)).collect();
        let notes: Vec<(Option<Arc<Record>>, Arc<Record>)> = (paths.iter())
            .filter_map(|path| {
                Some((self.before.gm().record(&origin(self.changes, path)), self.after.gm().record(path)?))
            })
            .collect();
        let changed = || notes.iter().filter_map(|(was, now)| Some((was.as_deref()?, &**now)));
        let minutes = |campaign: &Campaign| campaign.gm().now().minutes();
        let rules: [(&dyn Fn() -> bool, &'static str); 8] = [
            (&|| changed().any(|(was, now)| self.bares_a_secret(was, now)), SECRET_COMING_OUT),
            (&|| self.spreads(&notes, |fact| fact.secret), SECRET_COMING_OUT),
            (
                &|| {
                    self.spreads(&notes, |fact| fact.flag("confidential"))
                        || self.restates_a_confidence(&notes)
                },
                "a confidential fact would come out",
            ),
            (
                &|| {
                    notes.iter().any(|(was, now)| {
                        now.flag("anonymous") && !was.as_ref().is_some_and(|was| was.flag("anonymous"))
                    })
                },
                "someone anonymous would arrive",
            ),
            (
                &|| {
                    changed().any(|(was, now)| {
                        (was.kind.is_person() || now.kind.is_person())
                            && now.status.is_gone()
                            && !(was.kind.is_person() && was.status.is_gone())
                    })
                },
                "someone would die",
            ),
            (&|| notes.iter().any(|(_, now)| self.leaps(now)), "a tier would move by two or more"),
            (
                &|| {
                    paths.iter().any(|path| is_json(path))
                        && minutes(self.after) - minutes(self.start) > 7 * MINUTES_A_DAY
                },
                "over a week would pass",
            ),
            (
                &|| self.changes.iter().any(|change| self.replaces_prose(change)),
                "a person's prose would be replaced",
            ),
        ];
        rules.into_iter().take(count).find(|(applies, _)| applies()).map(|(_, why)| why)
    }

    /// Whether anything that was hidden in a note is no longer, or is gone.
    fn bares_a_secret(&self, was: &Record, now: &Record) -> bool {
        if was.secret || now.secret {
            return was.secret != now.secret;
        }
        let hidden = |campaign: &Campaign, note: &Record| -> Vec<String> {
            let spans = secret::spans(&note.body, note.outline(), &campaign.settings().secrets);
            let lines = spans.iter().flat_map(|secret| note.body[secret.span.clone()].lines());
            let keys = note.fields.keys().filter(|key| {
                campaign.settings().secrets.is_secret_property(key) && *key != "gm_next_tick_day"
            });
            lines.map(unlinked).chain(keys.cloned()).filter(|line| !line.is_empty()).collect()
        };
        let still: BTreeSet<String> = hidden(self.after, now).into_iter().collect();
        hidden(self.before, was).iter().any(|line| !still.contains(line))
    }

    /// Whether a fact that `is_kept` would reach someone new, or stop being kept.
    fn spreads(&self, notes: &[(Option<Arc<Record>>, Arc<Record>)], is_kept: fn(&Record) -> bool) -> bool {
        let (before, after) = (self.before.gm(), self.after.gm());
        let mut people: Vec<Arc<Record>> = Vec::new();
        for (was, now) in notes {
            if was.as_ref().is_some_and(|was| {
                was.kind == Kind::Fact
                    && is_kept(was)
                    && (now.kind != Kind::Fact || !is_kept(now) || now.flag("common") != was.flag("common"))
            }) {
                return true;
            }
            let named = ["holders", "links", "gm_links", "members"]
                .iter()
                .flat_map(|key| now.list(key))
                .flat_map(|entry| after.targets(now, entry, Kind::ACTORS));
            people.extend(
                named
                    .filter_map(|row| after.record(&row.path))
                    .chain([now.clone()])
                    .filter(|who| Kind::ACTORS.contains(&who.kind)),
            );
        }
        // A retired fact counts too, or it could be retired, learnt and brought back.
        let facts = if people.is_empty() { Vec::new() } else { after.records(|row| row.kind == Kind::Fact) };
        let kept: Vec<_> = facts
            .iter()
            .filter_map(|now| {
                Some((before.record(&origin(self.changes, &now.path)).filter(|was| is_kept(was))?, now))
            })
            .collect();
        let certainty = |holding: Option<Holding>| {
            holding.map(|holding| !matches!(holding.stance, Stance::Suspects | Stance::Disbelieves))
        };
        people.iter().any(|who| {
            let earlier = before.record(&origin(self.changes, &who.path));
            kept.iter().any(|(was, now)| {
                certainty(after.knowledge().holding(now, who))
                    > certainty(earlier.as_ref().and_then(|who| before.knowledge().holding(was, who)))
            })
        })
    }

    /// Whether a new fact says mostly what a confidential one does, and gives it to someone who lacks that.
    fn restates_a_confidence(&self, notes: &[(Option<Arc<Record>>, Arc<Record>)]) -> bool {
        let (before, after) = (self.before.gm(), self.after.gm());
        let terms = |fact: &Record| -> BTreeSet<String> {
            words::words(&fact.statement()).into_iter().filter(|word| !is_function_word(word)).collect()
        };
        notes.iter().filter(|(was, now)| was.is_none() && now.kind == Kind::Fact).any(|(_, new)| {
            let own = terms(new);
            let holders =
                new.list("holders").iter().flat_map(|entry| after.targets(new, entry, Kind::ACTORS));
            let holders: Vec<_> = holders.filter_map(|row| before.record(&row.path)).collect();
            before.knowledge().facts().iter().filter(|kept| kept.flag("confidential") && !kept.secret).any(
                |kept| {
                    let (theirs, shared) = (terms(kept), terms(kept).intersection(&own).count());
                    let reaches = new.flag("common")
                        || holders.iter().any(|who| before.knowledge().holding(kept, who).is_none());
                    reaches && shared >= 3 && shared * 5 >= own.len().min(theirs.len()) * 3
                },
            )
        })
    }

    fn leaps(&self, who: &Record) -> bool {
        let after = self.after.gm();
        let all: Vec<Change> = [self.earlier, self.changes].concat();
        let listed = ["relationships", "gm_relationships"]
            .iter()
            .flat_map(|key| who.list(key))
            .flat_map(|entry| after.targets(who, entry, Kind::ACTORS));
        let others: Vec<_> =
            listed.filter_map(|row| after.record(&row.path)).chain(after.people().pcs()).collect();
        let tiers = |campaign: &Campaign, who: &str, other: &str| {
            let view = campaign.gm();
            let (who, other) = (view.record(who)?, view.record(other)?);
            let shown = view.people().relationship(&who, &other).tier.value();
            Some([
                shown,
                view.entry_about(&who, "gm_relationships", &other)
                    .and_then(|entry| entry.int("tier"))
                    .unwrap_or(shown),
            ])
        };
        Kind::ACTORS.contains(&who.kind)
            && others.iter().any(|other| {
                let then = tiers(self.start, &origin(&all, &who.path), &origin(&all, &other.path))
                    .or_else(|| tiers(self.before, &who.path, &other.path));
                then.zip(tiers(self.after, &who.path, &other.path)).is_some_and(|(then, now)| {
                    then.iter().zip(now).any(|(then, now)| then.abs_diff(now) >= 2)
                })
            })
    }

    fn replaces_prose(&self, change: &Change) -> bool {
        let is_scene = self.after.special_note("scene").is_some_and(|scene| scene.path == change.note);
        let (old, new) = match &change.op {
            _ if change.is_bookkeeping || is_scene => return false,
            Op::Field(edit)
                if ["inventory", "conditions", "name", "title"]
                    .iter()
                    .any(|key| fields::same_key(edit.path.key(), key))
                    && edit.path.keys().count() <= 2
                    && (edit.path.ends_at_item() || edit.path.key() != "inventory") =>
            {
                return false;
            }
            Op::Field(edit) => (
                edit.before.clone().unwrap_or_default(),
                edit.after.as_ref().map(fields::display).unwrap_or_default(),
            ),
            Op::Text(edit)
                if self.after.gm().record(&change.note).is_some_and(|note| note.name == edit.after) =>
            {
                return false;
            }
            Op::Text(edit) => (edit.before.clone().into(), edit.after.clone()),
            Op::File { before, .. } => (before.clone().into(), String::new()),
            Op::Move { .. } => return false,
        };
        let mut texts = Vec::new();
        strings(&old, &mut texts);
        let new = unlinked(&new);
        texts.into_iter().any(|text| {
            words::spans(&unlinked(text)).count() >= PROSE_WORDS
                && !new.contains(&unlinked(text))
                && !self.an_agent_wrote(&change.note, text)
        })
    }

    fn an_agent_wrote(&self, note: &str, text: &str) -> bool {
        let quoted = Value::from(text).to_string();
        let spelt = &quoted[1..quoted.len() - 1];
        let writes = |change: &Change| {
            let (before, after) = match &change.op {
                Op::Field(edit) => (serde_json::to_string(&edit.before), serde_json::to_string(&edit.after)),
                Op::File { before, after } => (serde_json::to_string(before), serde_json::to_string(after)),
                _ => return false,
            };
            change.note == note
                && after.is_ok_and(|after| after.contains(spelt))
                && !before.is_ok_and(|before| before.contains(spelt))
        };
        // Giving a thread its first note copies a person's words, so the call must have brought them itself.
        let brought = |event: &crate::storage::change::Event| {
            event.actor == Actor::Agent
                && event.calls.iter().any(|call| call.args.to_string().contains(spelt))
        };
        let is_new_in_batch = self
            .start
            .gm()
            .record(note)
            .is_none_or(|was| !serde_json::to_string(&was.fields).is_ok_and(|all| all.contains(spelt)));
        let recent = || ledger::recent_holding(self.after.root(), spelt, 4 << 20).unwrap_or_default();
        (is_new_in_batch && self.earlier.iter().any(writes))
            || recent().iter().any(|event| brought(event) && event.changes.iter().any(writes))
    }
}

/// A text's words without its links, which a rename may rewrite.
fn unlinked(text: &str) -> String {
    crate::markdown::plain::one_line(&link::rewritten(text, |_| Some(String::new())))
}

fn strings<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(map) => map.values().for_each(|value| strings(value, found)),
        _ => {}
    }
}

/// Where the note at `path` ends up.
fn moved(changes: &[Change], path: &str) -> String {
    changes.iter().fold(path.to_owned(), |path, change| match &change.op {
        Op::Move { to } if change.note == path => to.to_string(),
        _ => path,
    })
}

/// Where the note at `path` came from.
fn origin(changes: &[Change], path: &str) -> String {
    changes.iter().rev().fold(path.to_owned(), |path, change| match &change.op {
        Op::Move { to } if *to == path => change.note.to_string(),
        _ => path,
    })
}

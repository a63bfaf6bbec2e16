//! What people call someone for short: Captain Ada Finch is also Ada, Finch, Ada Finch and Captain Finch.
//!
//! Each list holds folded words, with a space between them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::markdown::words::name_key;

/// Ranks and forms of address, which many people share.
const TITLES: &str = "abbess abbot admiral agent archmage aunt auntie baron baroness big bishop brother capt \
    captain chancellor chief col colonel commander constable corporal councillor councilor count countess \
    dame detective doc doctor dr duchess duke earl elder emperor empress father friar general governor \
    grandma grandpa granny guard high inspector jr judge keeper king lady lieutenant little lord lt madam madame \
    magister major man marshal master mayor miss mister mistress mother mr mrs ms officer old priest \
    priestess prince princess prof professor queen rev reverend saint senator sergeant ser sgt sheriff sir \
    sister sovereign sr st uncle warden woman young \
    alte alter bruder doktor frau furst furstin graf grafin hauptmann herr herzog kapitan konig konigin \
    meister mutter prinz prinzessin schwester vater \
    capitaine comte comtesse docteur duc frere maitre mere mme monsieur pere reine roi seigneur soeur \
    capitan capitano capitao conde don dona donna frei hermana hermano madre maestro padre rainha rei reina \
    rey senhor senhora senor senora signor signora \
    heer kapitein koning mevrouw fru kapten kung herra kapteeni rouva krol krolowa ksiaze pan pani \
    брат граф госпожа господин капитан князь король королева леди лорд мать отец сестра сэр";

/// Words that belong to the surname after them, as in "van Helsing".
const PARTICLES: &str = "af al bin d da de del della den di do dos du el ibn la le ten ter van von zu";

/// Words after which a name only describes: "Grog the Mighty", "Aldric of Westmarch".
const CONNECTIVES: &str = "a an and at for from in of on or the to with das dem der des die ein eine und \
    et les une il los las y и из";

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Title,
    Particle,
    Connective,
    Name,
}

fn role(folded: &str) -> Role {
    static ROLES: LazyLock<FxHashMap<&str, Role>> = LazyLock::new(|| {
        let lists = [(TITLES, Role::Title), (PARTICLES, Role::Particle), (CONNECTIVES, Role::Connective)];
        lists.into_iter().flat_map(|(list, role)| list.split(' ').map(move |word| (word, role))).collect()
    });
    ROLES.get(folded).copied().unwrap_or(Role::Name)
}

/// The short forms of a person's name, each as [`name_key`] gives it. The whole name is not among them.
pub fn of(name: &str) -> Vec<String> {
    let words = naming_words(name);
    let mut forms = Vec::new();
    let title = words.iter().rfind(|(role, _)| *role == Role::Title);
    for (index, (role, word)) in words.iter().enumerate() {
        let is_initial = word.len() == 1;
        if *role == Role::Name && !is_initial && word.contains(char::is_alphabetic) {
            forms.push(word.clone());
            forms.extend(title.map(|(_, title)| format!("{title} {word}")));
        }
        // "Captain Finch" is a short form of "Captain Finch of Westmarch", so the title may stay.
        let opens_titled_name = index == 0 && words.iter().any(|(role, _)| *role == Role::Name);
        if (*role != Role::Title || opens_titled_name) && index + 1 < words.len() {
            let rest: Vec<&str> = words[index..].iter().map(|(_, word)| word.as_str()).collect();
            forms.push(rest.join(" "));
        }
    }
    let whole = name_key(name);
    forms.retain(|form| *form != whole);
    forms
}

/// The last of the titles that a name starts with, and the rest, both folded: "Old Captain Finch" gives
/// `captain` and `finch`.
pub fn split_title(name: &str) -> Option<(String, String)> {
    let key = name_key(name);
    let words: Vec<&str> = key.split(' ').collect();
    let (titles, rest) = words.split_at(words.iter().position(|word| role(word) != Role::Title)?);
    Some(((*titles.last()?).to_owned(), rest.join(" ")))
}

/// The folded words of a name, up to where it starts to describe. "The Hooded Man" and "Elara's Cat" have none.
fn naming_words(name: &str) -> Vec<(Role, String)> {
    let name = name.split([',', '(', '–', '—', ':']).next().unwrap_or_default();
    let name = name.split(" - ").next().unwrap_or_default();
    let has_capitals = name.contains(char::is_uppercase);
    // A hyphen separates the words of `ada-finch`, but not those of "Jean-Luc".
    let is_separator =
        |c: char| c.is_whitespace() || matches!(c, '_' | '・' | '·') || (c == '-' && !has_capitals);
    let mut words: Vec<(Role, String)> = Vec::new();
    for written in name.split(is_separator).filter(|word| word.contains(char::is_alphanumeric)) {
        if written.ends_with("'s") || written.ends_with("’s") {
            return Vec::new();
        }
        let word = name_key(written);
        let follows_particle = words.last().is_some_and(|(role, _)| *role == Role::Particle);
        match role(&word) {
            Role::Connective if follows_particle => words.push((Role::Particle, word)),
            Role::Connective => break,
            Role::Name
                if has_capitals
                    && !written.contains(char::is_uppercase)
                    && written.contains(char::is_lowercase) =>
            {
                break;
            }
            role => words.push((role, word)),
        }
    }
    words
}

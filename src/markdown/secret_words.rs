//! Decides which headings, labels, properties and tags mark a secret. The words are in
//! [`super::secret::vocabulary`].

use super::fields::{self, Key, normalised_key, same_key};
use super::link;
use super::literal;
use super::secret::vocabulary::{MAX_WORDS, Role, may_mark_a_secret, roles};
use super::words::{self, name_key};

/// The prefixes with which a public property has a secret counterpart, as `role` has `gm_role`.
pub const SECRET_KEY_PREFIXES: [&str; 3] = ["gm_", "secret_", "dm_"];

/// The built-in rules, with the additions and exemptions from a campaign's settings.
#[derive(Debug, Default, Clone, Hash)]
pub struct SecretRules {
    headings: Vec<Vec<String>>,
    public_headings: Vec<Vec<String>>,
    properties: Vec<String>,
    tags: Vec<String>,
}

impl SecretRules {
    pub fn new(
        headings: &[String],
        public_headings: &[String],
        properties: &[String],
        tags: &[String],
    ) -> Self {
        let normalise_all = |titles: &[String]| {
            titles.iter().map(|title| title_words(title)).filter(|title| !title.is_empty()).collect()
        };
        Self {
            headings: normalise_all(headings),
            public_headings: normalise_all(public_headings),
            properties: properties.iter().map(|key| normalised_key(key)).collect(),
            tags: tags.iter().map(|tag| name_key(tag)).collect(),
        }
    }

    /// Adds the headings, properties and tags that `other` hides.
    pub fn extend(&mut self, other: &Self) {
        self.headings.extend_from_slice(&other.headings);
        self.properties.extend_from_slice(&other.properties);
        self.tags.extend_from_slice(&other.tags);
    }

    /// True if a heading or a bold label with this title hides the text under it.
    pub fn is_secret_heading(&self, title: &str) -> bool {
        if literal::has_broken_unspaced_word(title) {
            return false;
        }
        let Some(words) = self.candidate_words(title) else { return false };
        let is_about_gm = |pair: &[String]| {
            // "Master" alone is too common: "Quiz Master Notes".
            roles(&pair[..1]).has_any(&[Role::Gm, Role::MaybeGm])
                && pair[0] != "master"
                && roles(&pair[1..]).has(Role::AfterGm)
        };
        self.has_secret_part(title)
            || openings(&words).any(|opening| roles(opening).has(Role::Opening))
            || self.headings.iter().any(|opening| words.starts_with(opening))
            || words.windows(2).any(is_about_gm)
    }

    /// True if these words mark a secret where they could also be prose, as before a colon. They must be a
    /// marker and nothing more: "Secrets" is one, but "Secrets have a price" is not.
    pub fn is_secret_label(&self, label: &str) -> bool {
        if literal::has_broken_unspaced_word(label) {
            return false;
        }
        self.candidate_words(label).is_some() && self.has_secret_part(label)
    }

    /// True for the name of some markup that hides its text: a callout's type, an HTML class, a BBCode tag.
    pub fn is_secret_markup(&self, name: &str) -> bool {
        let is_secret = |name: &str| {
            self.candidate_words(name)
                .is_some_and(|words| roles(&words).has(Role::Markup) || self.is_whole_marker(&words))
        };
        is_secret(name) || (has_hump(name) && is_secret(&split_at_humps(name)))
    }

    /// The words of a title, unless it is surely public.
    fn candidate_words(&self, title: &str) -> Option<Vec<String>> {
        if self.headings.is_empty() && !may_mark_a_secret(title) {
            return None;
        }
        Some(title_words(title)).filter(|words| !self.public_headings.contains(words))
    }

    /// True for "Secret", "Secret 2", "Secret: the well" and "Motive (secret)".
    fn has_secret_part(&self, title: &str) -> bool {
        [Some(title), Some(without_subtitle(title)), closing_remark(title)].into_iter().flatten().any(
            |part| {
                let mut words = title_words(part);
                while words.pop_if(|word| is_number(word)).is_some() {}
                self.is_whole_marker(&words) && !self.public_headings.contains(&words)
            },
        )
    }

    fn is_whole_marker(&self, words: &[String]) -> bool {
        is_builtin_marker(words) || self.headings.iter().any(|heading| heading == words)
    }

    /// True for a callout such as `> [!gm]`, `> [!secret|wide]`, `> [!note|gm-only]` or `> [!note] GM only`.
    pub fn is_secret_callout(&self, kind: &str, title: &str) -> bool {
        self.is_secret_heading(kind)
            || kind.split('|').any(|part| self.is_secret_heading(part))
            || kind.split(['|', ' ', ',']).any(|part| self.is_secret_markup(part))
            || self.is_secret_heading(title)
    }

    /// True if a public heading sounds as if its author meant it to be secret, as "The Truth" does.
    pub fn is_near_miss(&self, title: &str) -> bool {
        let words = title_words(title);
        let is_suggestive = openings(&words).chain(words.chunks(1)).any(|part| roles(part).has(Role::Hint));
        is_suggestive && self.is_undecided(title)
    }

    /// True if a heading is neither secret nor listed in the `public_headings` setting.
    pub fn is_undecided(&self, title: &str) -> bool {
        !self.is_listed_as_public(title) && !self.is_secret_heading(title)
    }

    pub fn is_listed_as_public(&self, title: &str) -> bool {
        self.public_headings.contains(&title_words(title))
    }

    /// True for a property that only the GM may read, such as `gm_motive`, `gmNotes` or `True Name`.
    pub fn is_secret_property(&self, key: impl Key) -> bool {
        if literal::has_broken_unspaced_word(key.key()) {
            return false;
        }
        let key = key.key();
        let is_listed = |key: &str| self.properties.iter().any(|listed| same_key(listed, key));
        let is_builtin = |words: &[String]| {
            let mut ends = words.chunks(1).take(1).chain(words.rchunks(1).take(1));
            roles(words).has(Role::Key)
                || is_builtin_marker(words)
                || ends.any(|word| roles(word).has_any(&[Role::Gm, Role::KeyPart]))
        };
        is_listed(key)
            || (!self.properties.is_empty() && has_hump(key) && is_listed(&split_at_humps(key)))
            || any_reading(key, is_builtin)
    }

    /// True if this tag makes its whole note secret: a built-in one such as `secret` or `gm-only`, one from
    /// the `secret_tags` setting, or a tag nested under any of these.
    pub fn is_secret_tag(&self, tag: &str) -> bool {
        let is_listed = |tag: &str| {
            any_reading(tag, |words| roles(words).has(Role::Tag))
                || (!self.tags.is_empty() && self.tags.contains(&name_key(tag)))
        };
        // `npc/secret` counts, but `room/private` may only describe the room.
        let ends_in_secret_tag = |tag: &str| {
            tag.rsplit_once('/')
                .is_some_and(|(_, last)| ["secret", "gm only", "dm only"].contains(&name_key(last).as_str()))
        };
        let is_or_is_under_secret_tag = |tag: &str| {
            is_listed(tag)
                || ends_in_secret_tag(tag)
                || tag.match_indices('/').any(|(slash, _)| is_listed(&tag[..slash]))
        };
        // A `tags` property may hold several tags in one string.
        is_or_is_under_secret_tag(tag)
            || (tag.contains(TAG_SEPARATORS) && tag.split(TAG_SEPARATORS).any(is_or_is_under_secret_tag))
    }
}

/// What people type between the tags in one string.
pub const TAG_SEPARATORS: [char; 4] = [' ', '\t', ',', ';'];

/// True if a property with this key can make its note secret, as `private` and `visibility` can.
pub fn is_flag_key(key: &str) -> bool {
    any_reading(key, |words| roles(words).has_any(&[Role::Flag, Role::PublicFlag, Role::AudienceKey]))
}

/// True for a property that hides what it belongs to: `gm_only: true`, `player_visible: false` or
/// `visibility: private`.
pub fn is_hiding_flag(key: &str, value: &str) -> bool {
    any_reading(key, |words| {
        let (key, flag) = (roles(words), fields::flag(&value.into()));
        (key.has(Role::Flag) && flag == Some(true))
            || (key.has(Role::PublicFlag) && flag == Some(false))
            || (key.has(Role::AudienceKey) && is_gm_audience(value))
    })
}

/// True for "GM", "private" or "DM only". What follows the opening words does not matter.
fn is_gm_audience(value: &str) -> bool {
    let words = title_words(&split_at_humps(value));
    is_builtin_marker(&words)
        || openings(&words).any(|opening| roles(opening).has_any(&[Role::Audience, Role::Gm]))
}

/// True for a label that is just a word for the GM, which in a transcript says who speaks.
pub fn is_just_the_gm(label: &str) -> bool {
    roles(&title_words(label)).has(Role::Gm)
}

fn is_builtin_marker(words: &[String]) -> bool {
    roles(words).has_any(&[Role::Title, Role::Opening, Role::Gm]) || is_addressed_to_gm(words)
}

/// True for "Keeper's notes", "For the GM" and "Nur für den Spielleiter", which have no other word.
fn is_addressed_to_gm(mut words: &[String]) -> bool {
    const PARTS: [Role; 5] = [Role::Gm, Role::MaybeGm, Role::WithGm, Role::AfterGm, Role::Filler];
    let (mut names_gm, mut says_more) = (false, false);
    while !words.is_empty() {
        let Some(part) = openings(words).rfind(|part| roles(part).has_any(&PARTS)) else { return false };
        let part_roles = roles(part);
        // "Keeper's secrets" are for the GM, but a "Secret Keeper" is a person.
        says_more |= part_roles.has(Role::WithGm) || (names_gm && part_roles.has(Role::AfterGm));
        names_gm |= part_roles.has_any(&[Role::Gm, Role::MaybeGm]);
        words = &words[part.len()..];
    }
    names_gm && says_more
}

/// The first word, the first two words, and so on.
fn openings(words: &[String]) -> impl DoubleEndedIterator<Item = &[String]> {
    (1..=words.len().min(MAX_WORDS)).map(|count| &words[..count])
}

/// Tests the words of a key or tag. `gmNotes` is read as two words, but `GMs` must be read as one.
fn any_reading(key: &str, test: impl Fn(&[String]) -> bool) -> bool {
    let passes = |key: &str| test(&with_gm_abbreviated(words::words(key)));
    may_mark_a_secret(key) && (passes(key) || (has_hump(key) && passes(&split_at_humps(key))))
}

fn has_hump(key: &str) -> bool {
    key.chars().skip(1).any(char::is_uppercase)
}

/// `gmNotes` becomes `gm Notes`, and `GMNotes` becomes `GM Notes`.
pub fn split_at_humps(key: &str) -> String {
    let mut split = String::with_capacity(key.len() + 2);
    let (mut previous, mut chars) = (' ', key.chars().peekable());
    while let Some(c) = chars.next() {
        let starts_word = previous.is_lowercase()
            || (previous.is_uppercase() && chars.peek().is_some_and(|next| next.is_lowercase()));
        if c.is_uppercase() && starts_word {
            split.push(' ');
        }
        split.push(c);
        previous = c;
    }
    split
}

/// A title's folded words without its numbering: `2. Game Master's Notes` becomes `gm notes`.
fn title_words(title: &str) -> Vec<String> {
    let mut words = words::words(&link::strip_links_cow(title));
    words.drain(..words.iter().take_while(|word| is_number(word)).count());
    with_gm_abbreviated(words)
}

fn with_gm_abbreviated(mut words: Vec<String>) -> Vec<String> {
    words.dedup_by(|word, previous| {
        let abbreviation = match (previous.as_str(), word.as_str()) {
            ("game", "master" | "masters") => "gm",
            ("dungeon", "master" | "masters") => "dm",
            _ => return false,
        };
        abbreviation.clone_into(previous);
        true
    });
    words
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The part of a title before a colon, a dash or a bracket.
fn without_subtitle(title: &str) -> &str {
    let title = title.split([':', '：', '(', '—', '–']).next().unwrap_or_default();
    title.split(" - ").next().unwrap_or_default()
}

/// The words in the brackets that end a title, unless they are part of a link.
fn closing_remark(title: &str) -> Option<&str> {
    let before_bracket = title.trim_end_matches([':', '*', '_', ' ']).strip_suffix([')', ']'])?;
    let (before, remark) = before_bracket.rsplit_once(['(', '['])?;
    (!before.ends_with(['[', ']', '\\'])).then_some(remark)
}

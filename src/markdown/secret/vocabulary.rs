//! The one table of the words that mark a secret, and of where each of them counts.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::markdown::words;

/// What a phrase does in the table. A phrase may have several roles.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A title that begins with it is secret: "Secrets of the well".
    Opening,
    /// It must be the whole title, label or key: "Secret" is secret, and "Secret Doors" is public.
    Title,
    /// It names the GM and no one else, so it marks a secret alone, or first or last in a key.
    Gm,
    /// It may name the GM, as "Keeper" does, so it needs another word.
    MaybeGm,
    /// After a word for the GM, it makes any title secret: "Act 2 (Keeper's eyes only)".
    AfterGm,
    /// With a word for the GM and nothing else, it makes a title secret: "Notes for the Keeper".
    WithGm,
    /// It is ignored in a title such as "Notes for the Keeper".
    Filler,
    /// It marks a secret only as the name of some markup, such as a callout's type or an HTML class.
    Markup,
    /// It marks a secret only as a whole key.
    Key,
    /// A key that starts or ends with it is secret.
    KeyPart,
    /// A note is secret if this property is true.
    Flag,
    /// A note is secret if this property is false.
    PublicFlag,
    /// A note is secret if this property's value is an [`Role::Audience`].
    AudienceKey,
    /// As the value of an [`Role::AudienceKey`], it hides the note. So does any word for the GM.
    Audience,
    /// This tag hides a note.
    Tag,
    /// In a comment, it says that a secret starts: `<!-- begin secret -->`.
    Start,
    /// In a comment, it says that a secret ends.
    End,
    /// After a marker, it makes the line a divider: "GM only below".
    Below,
    /// It may follow a [`Role::Below`] word: "below this line".
    AfterBelow,
    /// A public title that has it may have been meant to be secret.
    Hint,
}

use Role::*;

/// Letter case, accents and punctuation do not matter. Commas separate the phrases.
const TABLE: &[(&[Role], &str)] = &[
    (
        &[Opening],
        "secrets, secretos, segredos, segreti, geheimnisse, geheimen, sekrety, tajemnice, tajemství, \
         hemligheter, hemmeligheder, hemmeligheter, salaisuudet, titkok, sırlar, секреты, секрети, тайны, \
         таємниці, μυστικά, 秘密, 机密, 機密, 비밀, private knowledge, secret information, secret backstory, \
         private information, hidden information, hidden secrets",
    ),
    (
        &[Title, Flag, Audience, Tag],
        "secret, secreto, segredo, segreto, geheimnis, geheim, sekret, секрет, тайна, секретно, hemlighet, \
         hemmelighed, hemmelighet, salaisuus, titok, таємниця, μυστικό, spoiler, spoilers, спойлер, спойлеры, \
         hidden, private, privat, privé, privado, privato, oculto, скрыто, 非公開, 隐藏, \
         gm only, dm only, gmonly, dmonly, keeper only, gm secret, dm secret, player hidden, \
         not for players, no players, hide from players, hidden from players",
    ),
    (
        &[Title],
        "the secret, his secret, her secret, their secret, dark secret, big secret, top secret, secret note, \
         secret notes, secret info, secret goal, secret goals, secret motive, secret motivation, \
         secret agenda, secret plan, secret identity, hidden agenda, hidden motive, hidden motives, \
         hidden motivation, hidden motivations, hidden goal, hidden goals, hidden plan, hidden identity, \
         hidden reality, secret truth, hidden info, hidden truth, hidden notes, private note, private notes, true name, \
         true identity, secret name, behind the screen, plot twist, spoiler alert, spoiler warning, \
         players don't know, what the players don't know, unknown to players, unknown to the players, \
         players don't know this, the party doesn't know, unknown to the party, unbeknownst to the party, \
         players keep out, for my eyes only, note to self, secretly, real identity, twist, the twist, unrevealed, \
         not yet revealed, spoilers ahead, do not reveal, don't tell the players, wahrer name, vrai nom, истинное имя, \
         gmnote, gmnotes, dmnote, dmnotes, slinfo, meisterinformation, meisterinformationen, meisterwissen, \
         spielleiterinfo, spielleiterinformationen, spielleiternotizen, spielleiterwissen, \
         gmメモ, gm情報, gm専用, kp情報, gm笔记, dm笔记, 仅限gm, 仅限dm, gm 전용, gm 메모",
    ),
    (
        &[Gm],
        "gm, gms, dm, dms, gamemaster, dungeonmaster, sl, spielleiter, spielleiterin, spielleitung, mj, \
         maître du jeu, maître de jeu, meneur de jeu, director de juego, mistrz gry, mistrza gry, spelleider, \
         spelledare, мастер, гм, дм",
    ),
    (
        &[MaybeGm],
        "keeper, keepers, referee, storyteller, meister, mestre, máster, mg, dj, kp, мастера, мастеру, \
         ведущего, гма, майстра",
    ),
    (&[AfterGm, WithGm], "note, notes, only, eyes, knowledge, version"),
    (&[AfterGm], "secret, secrets"),
    (
        &[WithGm],
        "for, info, information, stuff, section, comment, comments, aside, private, spoiler, spoilers, \
         nur, für, notiz, notizen, wissen, infos, hinweis, hinweise, pour, réservé, seulement, uniquement, \
         nota, notas, solo, sólo, só, apenas, para, per, alleen, voor, notities, endast, för, tylko, dla, \
         notatki, только, для, заметка, заметки, примечание, нотатки, лише",
    ),
    (&[Filler], "the, to, click, show, reveal, expand, den, die, des, le, du, au, de, do, o, del, el, il"),
    (&[Markup], "keeper, keepers, hide, secret block, spoiler block, secret text, gm block, dm block"),
    (&[Key], "real name, real identity, true motive, true nature, true allegiance, truename"),
    (&[KeyPart], "secret, geheim, secreto, segredo, segreto, секрет"),
    (&[Flag, Key], "is secret, is private, is hidden, gm, dm, for gm, for dm, nur sl, mj seulement"),
    (
        &[PublicFlag],
        "visible, revealed, known to players, known to party, player visible, players visible, visible to players, show to players, player facing",
    ),
    (&[AudienceKey], "visibility, audience, visible to, sichtbarkeit, visibilité, visibilidad, видимость"),
    (&[Audience], "keeper, admin, admins, only me, privée, privada"),
    (&[Tag], "gm, dm, secrets, gm note, gm notes, dm note, dm notes, nur sl, sl only, mj only"),
    (&[Start], "start, begin, open, on, anfang, début, inicio, начало"),
    (&[Below], "below, beyond, past, from, after, ahead, ab, unterhalb, ниже"),
    (&[AfterBelow], "this, the, here, line, point, on, onward, onwards, hier, dieser, linie"),
    (&[End], "end, stop, close, off, ende, fin, fim, конец"),
    (
        &[Hint],
        "secret, secrets, hidden, spoiler, spoilers, prep, kp, private, confidential, gm, gms, dm, dms, \
         the truth, true nature, true identity, behind the screen",
    ),
];

/// No phrase that is looked for inside a longer title has more words than this.
pub const MAX_WORDS: usize = 3;

/// The roles of one phrase.
#[derive(Debug, Clone, Copy, Default)]
pub struct Roles(u32);

impl Roles {
    pub fn has(self, role: Role) -> bool {
        self.0 & (1 << role as u32) != 0
    }

    pub fn has_any(self, roles: &[Role]) -> bool {
        roles.iter().any(|role| self.has(*role))
    }
}

static ROLES: LazyLock<FxHashMap<String, Roles>> = LazyLock::new(|| {
    let mut by_phrase = FxHashMap::<String, Roles>::default();
    for (roles, phrases) in TABLE {
        let bits = roles.iter().fold(0, |bits, role| bits | (1 << *role as u32));
        for phrase in phrases.split(',') {
            let is_folded = phrase.is_ascii() && !phrase.contains('\'');
            let folded = if is_folded { phrase.trim().to_owned() } else { words::words(phrase).join(" ") };
            by_phrase.entry(folded).or_default().0 |= bits;
        }
    }
    by_phrase
});

/// The roles of the phrase that these folded words make.
pub fn roles(words: &[String]) -> Roles {
    let found = match words {
        [word] => ROLES.get(word),
        _ => ROLES.get(&words.join(" ")),
    };
    found.copied().unwrap_or_default()
}

/// A quick test that nearly all public text fails, and that allocates nothing. It is true if the text has a
/// letter that is not ASCII, or a word that starts with the keyword of a secret phrase. That is the phrase's
/// word for the GM, or else its longest word.
pub fn may_mark_a_secret(text: &str) -> bool {
    /// Grouped by [`group_of`].
    static KEYWORDS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
        let hiding = [Opening, Title, Gm, MaybeGm, Markup, Key, KeyPart, Flag, PublicFlag, AudienceKey, Tag];
        let phrases = ROLES.iter().filter(|(phrase, roles)| phrase.is_ascii() && roles.has_any(&hiding));
        let mut groups = vec![Vec::new(); 32 * 32];
        for (phrase, _) in phrases {
            let mut words = phrase.split(' ');
            let gm_word = words.clone().find(|word| ROLES.get(*word).is_some_and(|roles| roles.has(Gm)));
            let first = words.next().unwrap_or_default();
            let longest = words.fold(first, |a, b| if b.len() > a.len() { b } else { a });
            let word = gm_word.unwrap_or(longest);
            let group = &mut groups[group_of(word.as_bytes())];
            if !group.contains(&word) {
                group.push(word);
            }
        }
        groups
    });
    let (bytes, groups) = (text.as_bytes(), &*KEYWORDS);
    let mut after_letter = false;
    for (offset, &byte) in bytes.iter().enumerate() {
        let is_letter = byte.is_ascii_alphabetic();
        if is_letter && (!after_letter || byte.is_ascii_uppercase()) {
            let is_here = |word: &&str| {
                bytes
                    .get(offset..offset + word.len())
                    .is_some_and(|here| here.eq_ignore_ascii_case(word.as_bytes()))
            };
            if groups[group_of(&bytes[offset..])].iter().any(is_here) {
                return true;
            }
        } else if byte >= 0x80 && text.get(offset..).is_some_and(|rest| rest.starts_with(char::is_alphabetic))
        {
            return true;
        }
        after_letter = is_letter;
    }
    false
}

/// A number for a word's first two letters, whatever their case. Every keyword has at least two.
fn group_of(word: &[u8]) -> usize {
    word.iter().take(2).fold(0, |group, letter| group * 32 + usize::from(letter % 32))
}

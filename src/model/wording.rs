//! The headings and dates that Palimpsest writes into notes, in each language.
//!
//! They are written in the vault's language, but recognised in every language, since a vault's language can
//! change.

use crate::markdown::link;
use crate::markdown::words::{same_name, words};

/// A section that commands add lines to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OwnSection {
    Chronicle,
    Downtime,
    Summary,
    Opening,
}

/// What a line of a log is dated by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LineDate {
    /// For a campaign that does not count story days. Such lines are older than any that have a day.
    Session(i64),
    Day(i64),
}

/// One language's words. In a date, `#` stands for the number.
#[derive(Debug)]
pub struct Wording {
    language: &'static str,
    day: &'static str,
    session: &'static str,
    /// In the order of [`OwnSection`].
    titles: [&'static str; 4],
}

const fn wording(
    language: &'static str,
    day: &'static str,
    session: &'static str,
    titles: [&'static str; 4],
) -> Wording {
    Wording { language, day, session, titles }
}

/// Notes store these words, so one that is replaced must still be read.
static WORDINGS: [Wording; 22] = [
    wording("english", "Day #", "Session #", ["Chronicle", "Downtime", "Summary", "Opening"]),
    wording("german", "Tag #", "Sitzung #", ["Chronik", "Zwischenzeit", "Zusammenfassung", "Auftakt"]),
    wording("french", "Jour #", "Séance #", ["Chronique", "Temps libre", "Résumé", "Ouverture"]),
    wording("spanish", "Día #", "Sesión #", ["Crónica", "Tiempo libre", "Resumen", "Apertura"]),
    wording("portuguese", "Dia #", "Sessão #", ["Crônica", "Tempo livre", "Resumo", "Abertura"]),
    wording("italian", "Giorno #", "Sessione #", ["Cronaca", "Tempo libero", "Riassunto", "Apertura"]),
    wording("dutch", "Dag #", "Sessie #", ["Kroniek", "Tussentijd", "Samenvatting", "Opening"]),
    wording("swedish", "Dag #", "Spelmöte #", ["Krönika", "Mellantid", "Sammanfattning", "Inledning"]),
    wording("danish", "Dag #", "Session #", ["Krønike", "Mellemtid", "Resumé", "Indledning"]),
    wording("norwegian", "Dag #", "Sesjon #", ["Krønike", "Mellomtid", "Sammendrag", "Innledning"]),
    wording("finnish", "Päivä #", "Sessio #", ["Kronikka", "Väliaika", "Yhteenveto", "Aloitus"]),
    wording("russian", "День #", "Сессия #", ["Хроника", "Между сессиями", "Итоги", "Вступление"]),
    wording("ukrainian", "День #", "Сесія #", ["Хроніка", "Між сесіями", "Підсумки", "Вступ"]),
    wording("polish", "Dzień #", "Sesja #", ["Kronika", "Czas wolny", "Podsumowanie", "Otwarcie"]),
    wording("czech", "Den #", "Sezení #", ["Kronika", "Volný čas", "Shrnutí", "Zahájení"]),
    wording("romanian", "Ziua #", "Sesiunea #", ["Cronică", "Timp liber", "Rezumat", "Deschidere"]),
    wording("hungarian", "#. nap", "Játékalkalom #", ["Krónika", "Szabadidő", "Összefoglaló", "Nyitány"]),
    wording("turkish", "Gün #", "Oturum #", ["Kronik", "Boş zaman", "Özet", "Açılış"]),
    wording("greek", "Ημέρα #", "Συνεδρία #", ["Χρονικό", "Ελεύθερος χρόνος", "Περίληψη", "Έναρξη"]),
    wording("japanese", "#日目", "セッション #", ["年代記", "ダウンタイム", "あらすじ", "オープニング"]),
    wording("chinese", "第#天", "跑团 #", ["编年史", "休整期", "摘要", "开场"]),
    wording("korean", "#일차", "세션 #", ["연대기", "막간", "요약", "오프닝"]),
];

impl Wording {
    /// The words of the `language` setting. Where that is English, the default, a session's name such as
    /// `Sitzung 7` decides.
    pub fn of(language: &str, session_name: Option<&str>) -> &'static Self {
        let by_setting = WORDINGS[1..].iter().find(|wording| wording.language.eq_ignore_ascii_case(language));
        let by_name = || {
            let name = words(session_name?);
            WORDINGS.iter().find(|wording| {
                let word = words(wording.session);
                name.windows(word.len()).any(|window| window == word)
            })
        };
        by_setting.or_else(by_name).unwrap_or(&WORDINGS[0])
    }

    pub fn is_english(&self) -> bool {
        self.language == WORDINGS[0].language
    }

    pub fn title(&self, section: OwnSection) -> &'static str {
        self.titles[section as usize]
    }

    /// Such as `Day 5` or `Sitzung 4`.
    pub fn date(&self, date: LineDate) -> String {
        match date {
            LineDate::Day(day) => self.day.replace('#', &day.to_string()),
            LineDate::Session(session) => self.session.replace('#', &session.to_string()),
        }
    }

    /// Such as `Session 04`, which sorts well.
    pub fn padded_session(&self, session: i64) -> String {
        self.session.replace('#', &format!("{session:02}"))
    }
}

impl OwnSection {
    const ALL: [Self; 4] = [Self::Chronicle, Self::Downtime, Self::Summary, Self::Opening];

    /// The section that a heading names, in any language.
    pub fn titled(title: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|section| section.has_title(title))
    }

    fn titles(self) -> impl Iterator<Item = &'static str> {
        WORDINGS.iter().map(move |wording| wording.title(self))
    }

    /// True if a heading names this section, in any language and letter case.
    pub fn has_title(self, title: &str) -> bool {
        let title = link::strip_links_cow(title);
        let bare = title.trim_matches(|c: char| !c.is_alphanumeric());
        // Every heading of every note comes here, and the lengths rule out nearly all.
        let is_same = |own: &str| own.len() == bare.len() && lower_case(own).eq(lower_case(bare));
        same_name(&title, WORDINGS[0].title(self)) || self.titles().any(is_same)
    }

    /// True if `text` has the section's title anywhere, as commands spell it.
    pub fn occurs_in(self, text: &str) -> bool {
        self.titles().any(|title| text.contains(title))
    }

    /// All of `body` after the section's heading, as commands spell it. It is empty if there is no such heading.
    pub fn text_after_heading(self, body: &str) -> &str {
        let mut headings = body.match_indices("# ").map(|(start, mark)| &body[start + mark.len()..]);
        headings.find_map(|rest| self.titles().find_map(|title| rest.strip_prefix(title))).unwrap_or_default()
    }

    /// True if a trail of headings such as `Pip > Chronicle` ends in this section.
    pub fn ends(self, trail: &str) -> bool {
        self.titles().any(|title| trail.ends_with(title))
    }
}

fn lower_case(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase)
}

impl LineDate {
    /// The date that a text starts with, in any language and letter case.
    pub fn read(text: &str) -> Option<Self> {
        let start = text.find(|c: char| c.is_ascii_digit())?;
        let (before, rest) = text.split_at(start);
        let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        let fits = |pattern: &str| {
            pattern.split_once('#').is_some_and(|(prefix, suffix)| {
                lower_case(prefix).eq(lower_case(before)) && after.starts_with(suffix)
            })
        };
        let number = digits.parse().ok()?;
        WORDINGS.iter().find_map(|wording| {
            let day = fits(wording.day).then_some(Self::Day(number));
            day.or_else(|| fits(wording.session).then_some(Self::Session(number)))
        })
    }

    pub fn day(self) -> Option<i64> {
        if let Self::Day(day) = self { Some(day) } else { None }
    }

    pub fn session(self) -> Option<i64> {
        if let Self::Session(session) = self { Some(session) } else { None }
    }
}

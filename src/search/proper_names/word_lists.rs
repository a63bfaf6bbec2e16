//! Words that stand beside names without being names. All are folded.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

const MASCULINE_TITLES: &str = "lord sir king prince duke baron count emperor father brother uncle master mr mister \
    herr konig graf furst bruder vater monsieur seigneur roi senor don rey signor pan krol herra \
    господин король князь граф лорд сэр отец брат";
const FEMININE_TITLES: &str = "lady dame queen princess duchess baroness countess empress mother sister aunt \
    mistress mrs ms miss madam frau konigin grafin furstin schwester mutter madame reine senora dona reina \
    signora pani krolowa rouva госпожа королева княгиня графиня леди мать сестра";
const OTHER_TITLES: &str = "captain doctor dr professor prof inspector sergeant sgt lieutenant lt general \
    commander colonel major admiral mayor elder chief keeper warden sovereign saint st house clan old young man \
    hauptmann kapitan meister doktor haus capitaine docteur capitan капитан мастер доктор";

/// The full stop after one of these ends no sentence.
const ABBREVIATED_TITLES: [&str; 8] = ["mr", "mrs", "ms", "dr", "prof", "sgt", "lt", "st"];

/// They join two parts of one name, as in Cassandra de Rolo.
const PARTICLES: [&str; 16] =
    ["de", "del", "della", "di", "da", "du", "dos", "la", "le", "van", "von", "al", "el", "ibn", "bin", "ap"];

/// A German noun after one of these is a common noun: "der Wirt", "im Keller".
const GERMAN_ARTICLES: &str = "der die das den dem des ein eine einen einem einer eines kein keine keinen mein \
    meine meinen meinem sein seine seinen seinem seiner ihre ihren ihrem ihrer unser unsere unseren unserem \
    diese dieser diesen diesem dieses jede jeder jeden alle viele einige etwas viel im am zum zur vom beim ins \
    ans aufs zwei drei vier funf";
/// German nouns that often have no article.
const GERMAN_BARE_NOUNS: &str = "gold silber geld wasser feuer blut bier wein brot essen hilfe angst zeit nacht \
    tag tage morgen abend hause hand fuss ende schaden magie gluck leute holz stein eisen licht regen sie ihnen";
const GERMAN_NOUN_ENDINGS: [&str; 8] = ["ung", "ungen", "heit", "keit", "schaft", "tion", "nis", "tum"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Title {
    Man,
    Woman,
    Anyone,
}

impl Title {
    /// A title is part of many names, and so never stands for one person.
    pub fn of(word: &str) -> Option<Self> {
        static ALL: LazyLock<FxHashMap<&str, Title>> = LazyLock::new(|| {
            let lists = [
                (MASCULINE_TITLES, Title::Man),
                (FEMININE_TITLES, Title::Woman),
                (OTHER_TITLES, Title::Anyone),
            ];
            lists
                .into_iter()
                .flat_map(|(list, title)| list.split(' ').map(move |word| (word, title)))
                .collect()
        });
        ALL.get(word).copied()
    }

    /// True for Lord and Lady, who are two people even with one surname.
    pub fn excludes(self, other: Self) -> bool {
        self != other && self != Self::Anyone && other != Self::Anyone
    }
}

pub fn is_abbreviated_title(word: &str) -> bool {
    ABBREVIATED_TITLES.contains(&word)
}

pub fn is_particle(word: &str) -> bool {
    PARTICLES.contains(&word)
}

pub fn is_german_article(word: &str) -> bool {
    GERMAN_ARTICLES.split(' ').any(|article| article == word)
}

pub fn is_common_german_noun(word: &str) -> bool {
    GERMAN_BARE_NOUNS.split(' ').any(|noun| noun == word)
        || (word.len() > 6 && GERMAN_NOUN_ENDINGS.iter().any(|ending| word.ends_with(ending)))
}

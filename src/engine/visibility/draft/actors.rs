//! Finds people who act or speak in a draft although they are dead or elsewhere. It knows only English.

use std::ops::Range;

use super::{Draft, ReplyFinding};
use crate::engine::visibility::View;
use crate::error::{Hint, hint};
use crate::markdown::line_start;
use crate::search::irregular;

/// The base forms of verbs for what only someone in the room can be seen to do.
const ACTION_VERBS: &str = "say ask answer reply whisper mutter murmur shout call snap growl hiss laugh chuckle smile grin nod shrug \
    sigh frown scowl wink wave point look glance stare watch turn lean sit stand rise step walk stride run hurry enter \
    arrive appear come leave follow open close shut push pull pour drink sip eat hand pass toss throw grab seize take \
    pick lift raise draw put set place slide tap knock reach shake spit cough speak tell add offer greet beckon bow kneel \
    attack fight stab shoot strike charge flee meet join help warn explain agree refuse give buy sell lead return visit";
const ARRIVAL_VERBS: &str = "enter arrive appear come walk step stride";
/// A sentence with one of these words is about another time or place, or about something unreal.
const NOT_HERE_AND_NOW: &str = "remember remembers remembered recall recalls recalled memory once used ago yesterday earlier last \
    before dream dreams dreamt imagine imagines picture if would always often never letter note daybook wrote ghost \
    somewhere meanwhile rumour rumor heard when";

pub(super) fn find(view: &View<'_>, draft: &Draft<'_>) -> Vec<ReplyFinding> {
    let narrator = view.campaign.narrator();
    let scene = narrator.scenes().current();
    let searcher = narrator.searcher();
    // Those who may act, and those who have been reported once already.
    let mut exempt: Vec<_> = scene.present.iter().chain(&scene.nearby).map(|who| &who.path).collect();
    let mut findings = Vec::new();
    for sentence in draft.sentences() {
        if draft.words[sentence.clone()].iter().any(|word| is_listed(NOT_HERE_AND_NOW, word)) {
            continue;
        }
        for (row, name) in searcher.notes_named_in(draft.slice(sentence.clone())) {
            // To a character who does not know of the death, the dead are only absent.
            let is_death_known = || view.record(&row.path).is_some_and(|who| who.status.is_gone());
            let is_dead = row.status.is_gone() && (view.character().is_none() || is_death_known());
            // While no scene is set, no one counts as absent.
            if !row.kind.is_person() || exempt.contains(&&row.path) || (!is_dead && scene.present.is_empty())
            {
                continue;
            }
            let mention = Mention::new(draft, name);
            let verb = mention.action_verb(sentence.end);
            if mention.is_in_speech() || (verb.is_none() && !mention.is_speaker_label()) {
                continue;
            }
            exempt.push(&row.path);
            let (code, message) = if is_dead {
                ("dead-character", format!("{name} is dead"))
            } else if verb.is_some_and(|verb| is_listed(ARRIVAL_VERBS, verb)) {
                let advice = Hint::new(
                    "if they arrive now, record it with {}",
                    [hint::tool("set_scene").flag("enter")],
                );
                (
                    "absent-character",
                    Hint::from(format!("{name} is not in the scene")).and(advice).render(view.caller()),
                )
            } else {
                ("absent-character", format!("{name} is not in the scene"))
            };
            findings.push(ReplyFinding { code, quote: draft.quote(sentence.clone()), message });
        }
    }
    findings
}

/// One occurrence of a name in the draft.
struct Mention<'a> {
    draft: &'a Draft<'a>,
    words: Range<usize>,
    /// The text from the start of the line up to the name.
    line_before: &'a str,
}

impl<'a> Mention<'a> {
    /// `name` must be a slice of the draft's text.
    fn new(draft: &'a Draft<'a>, name: &str) -> Self {
        let offset = name.as_ptr().addr() - draft.text.as_ptr().addr();
        Self {
            draft,
            words: draft.first_word_from(offset)..draft.first_word_from(offset + name.len()),
            line_before: &draft.text[line_start(draft.text, offset)..offset],
        }
    }

    /// True inside quotation marks. Characters may say what they like about the dead and the absent.
    fn is_in_speech(&self) -> bool {
        let count = |mark: char| self.line_before.matches(mark).count();
        count('"') % 2 == 1 || count('“') > count('”')
    }

    /// True for a line of a script, such as `**Voss:** Get out.`
    fn is_speaker_label(&self) -> bool {
        self.line_before.trim_matches(['*', ' ', '-']).is_empty()
            && self.draft.gap_before(self.words.end).trim_start_matches('*').starts_with(':')
    }

    /// Returns the base form of what the person does, as in `Voss slowly nods` or `"Go," said Voss`.
    fn action_verb(&self, sentence_end: usize) -> Option<&'a str> {
        let draft = self.draft;
        let after_name = (self.words.end..sentence_end)
            .take(2)
            .take_while(|&word| draft.gap_before(word) == " ")
            .find(|&word| !draft.words[word].ends_with("ly"));
        let after_speech =
            self.words.start.checked_sub(1).filter(|&word| draft.gap_before(word).contains(['"', '”']));
        after_name.into_iter().chain(after_speech).find_map(|word| action_base_form(&draft.words[word]))
    }
}

/// True if the one who is named at these bytes of a sentence does something there, in the here and now.
pub fn is_acting(sentence: &str, name: Range<usize>) -> bool {
    const BEFORE_NO_SUBJECT: &str =
        "of for to with about from like by on at against over killed kills how what that";
    let draft = Draft::new(sentence);
    let mention = Mention::new(&draft, &sentence[name]);
    let word_before = mention.words.start.checked_sub(1).filter(|&word| draft.gap_before(word + 1) == " ");
    !draft.words.iter().any(|word| is_listed(NOT_HERE_AND_NOW, word))
        && !word_before.is_some_and(|word| is_listed(BEFORE_NO_SUBJECT, &draft.words[word]))
        && !mention.is_in_speech()
        && mention.action_verb(draft.words.len()).is_some()
}

/// True for a word such as `nods` or `said`, in lower case.
pub fn is_action_verb(word: &str) -> bool {
    action_base_form(word).is_some()
}

/// Returns the one of [`ACTION_VERBS`] that `word` is a present or past form of.
fn action_base_form(word: &str) -> Option<&str> {
    let mut candidates = Vec::new();
    let irregular_base = irregular::base_form(word);
    if irregular_base != word {
        candidates.push(irregular_base);
    }
    candidates.extend(["s", "es", "d", "ed"].into_iter().filter_map(|ending| word.strip_suffix(ending)));
    if let Some(stem) = word.strip_suffix("ed") {
        // "nodded" doubles the last letter of "nod".
        candidates.extend(stem.get(..stem.len().saturating_sub(1)));
    }
    if matches!(word, "replies" | "replied") {
        candidates.push("reply");
    }
    candidates.into_iter().find(|base| is_listed(ACTION_VERBS, base))
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

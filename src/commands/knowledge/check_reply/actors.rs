//! Someone dead or elsewhere who acts or speaks. The grammar is English.

use super::{Finding, Reply};
use crate::engine::visibility::View;

/// What only someone in the room can be seen to do, as base forms.
const DEEDS: &str = "say ask answer reply whisper mutter murmur shout call snap growl hiss laugh chuckle smile grin nod shrug \
    sigh frown scowl wink wave point look glance stare watch turn lean sit stand rise step walk stride run hurry enter \
    arrive appear come leave follow open close shut push pull pour drink sip eat hand pass toss throw grab seize take \
    pick lift raise draw put set place slide tap knock reach shake spit cough speak tell add offer greet beckon bow kneel";
const ARRIVALS: [&str; 7] = ["enter", "arrive", "appear", "come", "walk", "step", "stride"];
/// A sentence with one of these is about another time, or about what is not so.
const ELSEWHEN: &str = "remember remembers remembered recall recalls recalled memory once used ago yesterday earlier last \
    before dream dreams dreamt imagine imagines picture if would always often never letter note daybook wrote ghost \
    somewhere meanwhile rumour rumor heard when";

fn lists(all: &str, word: &str) -> bool {
    all.split(' ').any(|known| known == word)
}

/// The deed that a word is a present or past form of.
fn deed(word: &str) -> Option<&str> {
    let irregular = Some(crate::search::irregular::base(word)).filter(|base| *base != word);
    let endings = ["s", "es", "d", "ed"].into_iter().filter_map(|ending| word.strip_suffix(ending));
    let doubled = word.strip_suffix("ed").and_then(|stem| stem.get(..stem.len().checked_sub(1)?));
    let replies = matches!(word, "replies" | "replied").then_some("reply");
    irregular.into_iter().chain(endings).chain(doubled).chain(replies).find(|base| lists(DEEDS, base))
}

pub(super) fn find(view: &View<'_>, reply: &Reply<'_>) -> Vec<Finding> {
    let narrator = view.campaign().narrator();
    let (scene, searcher) = (narrator.scenes().current(), narrator.searcher());
    let mut findings = Vec::new();
    let mut settled: Vec<&str> =
        scene.present.iter().chain(&scene.nearby).map(|who| who.path.as_str()).collect();
    for sentence in reply.sentences() {
        let start = reply.spans[sentence.start].start;
        let text = &reply.text[start..reply.spans[sentence.end - 1].end];
        if reply.words[sentence.clone()].iter().any(|word| lists(ELSEWHEN, word)) {
            continue;
        }
        for (row, name) in searcher.called_up(text).into_iter().filter(|(row, _)| row.kind.is_person()) {
            let at = start + (name.as_ptr() as usize - text.as_ptr() as usize);
            let (first, next) = (
                reply.spans.partition_point(|span| span.start < at),
                reply.spans.partition_point(|span| span.start < at + name.len()),
            );
            // What characters say of others is theirs to say.
            let line = &reply.text[crate::markdown::line_start(reply.text, at)..at];
            let in_speech =
                line.matches('"').count() % 2 == 1 || line.matches('“').count() > line.matches('”').count();
            let follows = (next..sentence.end)
                .take(2)
                .take_while(|&word| reply.gap_before(word) == " ")
                .find(|&word| !reply.words[word].ends_with("ly"));
            let inverted = first.checked_sub(1).filter(|&word| reply.gap_before(word).contains(['"', '”']));
            let acts =
                follows.or(inverted).into_iter().chain(inverted).find_map(|word| deed(&reply.words[word]));
            let has_a_line = line.trim_matches(['*', ' ', '-']).is_empty()
                && reply.gap_before(next).trim_start_matches('*').starts_with(':');
            if in_speech
                || settled.contains(&row.path.as_str())
                || (acts.is_none() && !has_a_line)
                || (!row.status.is_gone() && scene.present.is_empty())
            {
                continue;
            }
            settled.push(&row.path);
            let (code, message) = match (
                row.status.is_gone(),
                acts.is_some_and(|deed| ARRIVALS.contains(&deed)),
            ) {
                (true, _) => ("dead-character", format!("{name} is dead")),
                (false, true) => (
                    "absent-character",
                    format!(
                        "{name} is not in the scene; if they arrive now, record it with `set-scene --enter`"
                    ),
                ),
                (false, false) => ("absent-character", format!("{name} is not in the scene")),
            };
            findings.push(Finding { code, quote: reply.quote(sentence.clone()), message });
        }
    }
    findings
}

//! Finds confidential facts that a draft tells to someone who does not hold them.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::{Draft, ReplyFinding};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::error::{Hint, hint};
use crate::markdown::fields::Lookup;
use crate::model::Property;
use crate::search::analysis::Analyzer;

struct Sentence {
    words: Range<usize>,
    terms: HashSet<String>,
}

pub(super) fn find(view: &View<'_>, draft: &Draft<'_>) -> Vec<ReplyFinding> {
    let narrator = view.campaign.narrator();
    let listeners = listeners(view);
    let Some(first_listener) = listeners.first() else { return Vec::new() };
    let mut analyzer = Analyzer::new(&view.settings().language);
    let sentences: Vec<Sentence> = draft
        .sentences()
        .into_iter()
        .map(|words| Sentence { terms: terms(&mut analyzer, &draft.quote(words.clone())), words })
        .collect();

    let mut findings = Vec::new();
    for fact in narrator.knowledge().facts().iter().filter(|fact| fact.flag(Property::Confidential)) {
        if listeners.iter().any(|who| narrator.knowledge().holding(fact, who).is_some()) {
            continue;
        }
        // Naming the people whom a fact is about does not tell it.
        let subjects = narrator.referenced_by_property(fact, Property::About);
        let subject_names: Vec<&str> = subjects.iter().map(|note| note.name.as_str()).collect();
        let fact_terms =
            &terms(&mut analyzer, &fact.statement()) - &terms(&mut analyzer, &subject_names.join(" "));
        if let Some(words) = passage_that_tells(&sentences, &fact_terms) {
            let name = &first_listener.name;
            findings.push(ReplyFinding {
                code: "confidential-fact",
                quote: draft.quote(words),
                message: Hint::from(format!("{name} does not know this"))
                    .and(Hint::new("if it comes out now, record that with {}", [hint::tool("learn")]))
                    .render(view.caller()),
            });
        }
    }
    findings
}

/// Returns whom the narration is for: the view's character, else the focal PC, else all the PCs.
fn listeners(view: &View<'_>) -> Vec<Arc<Record>> {
    if let Some(character) = view.character() {
        return vec![character.clone()];
    }
    let narrator = view.campaign.narrator();
    match narrator.people().focal_pc() {
        Some(pc) => vec![pc],
        None => narrator.people().pcs(),
    }
}

fn terms(analyzer: &mut Analyzer, text: &str) -> HashSet<String> {
    let mut terms = HashSet::new();
    analyzer.each_term(text, |term| {
        terms.insert(term.to_owned());
    });
    terms
}

/// Returns the first sentence, or else the first pair of sentences, that has half of a fact's terms.
/// One term is enough only if the fact has no more.
fn passage_that_tells(sentences: &[Sentence], fact_terms: &HashSet<String>) -> Option<Range<usize>> {
    let needed = if fact_terms.len() <= 1 { 1 } else { fact_terms.len().div_ceil(2).max(2) };
    let tells = |passage: &&[Sentence]| {
        let is_in_passage = |term: &&String| passage.iter().any(|sentence| sentence.terms.contains(*term));
        fact_terms.iter().filter(is_in_passage).count() >= needed
    };
    let passage = sentences.windows(1).chain(sentences.windows(2)).find(tells)?;
    Some(passage.first()?.words.start..passage.last()?.words.end)
}

//! A confidential fact, told to someone who does not hold it.

use std::collections::HashSet;

use super::{Finding, Reply};
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::search::analysis::Analyzer;

/// The share of a statement's terms, its subjects' names aside, that two sentences must hold.
const ENOUGH: f64 = 0.5;

pub(super) fn find(view: &View<'_>, reply: &Reply<'_>) -> Vec<Finding> {
    let narrator = view.campaign().narrator();
    let hearers = view
        .character()
        .cloned()
        .or_else(|| narrator.people().focal_pc())
        .map_or_else(|| narrator.people().pcs(), |who| vec![who]);
    let mut analyzer = Analyzer::new(&view.settings().language);
    let mut terms = |text: &str| {
        let mut terms = HashSet::new();
        analyzer.each_term(text, |term| terms.extend([term.to_owned()]));
        terms
    };
    let sentences: Vec<_> =
        reply.sentences().into_iter().map(|range| (terms(&reply.quote(range.clone())), range)).collect();
    let mut findings = Vec::new();
    for fact in narrator.knowledge().facts().iter().filter(|fact| fact.flag("confidential")) {
        let Some(hearer) = hearers
            .first()
            .filter(|_| hearers.iter().all(|who| narrator.knowledge().holding(fact, who).is_none()))
        else {
            continue;
        };
        let subjects: Vec<String> =
            narrator.referenced_by_property(fact, "about").iter().map(|note| note.name.clone()).collect();
        let own = &terms(&fact.statement()) - &terms(&subjects.join(" "));
        let needed = ((own.len() as f64 * ENOUGH).ceil() as usize).max(2).min(own.len()).max(1);
        let stretches = [1, 2].into_iter().flat_map(|length| sentences.windows(length));
        let mut telling = stretches.filter(|stretch| {
            own.iter().filter(|term| stretch.iter().any(|(said, _)| said.contains(*term))).count() >= needed
        });
        findings.extend(telling.next().map(|stretch| Finding {
            code: "confidential-fact",
            quote: reply.quote(stretch[0].1.start..stretch[stretch.len() - 1].1.end),
            message: format!(
                "{} does not know this; if it comes out now, record that with `learn`",
                hearer.name
            ),
        }));
    }
    findings
}

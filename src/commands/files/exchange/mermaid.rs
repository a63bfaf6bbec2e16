//! The map as a note with two Mermaid diagrams.

use super::map::{Map, Node, Tone};
use crate::search::row::DERIVED;
use crate::storage::derived::SEAL;

/// Outlines only, so that they suit a light theme and a dark one.
fn colour(tone: Tone) -> Option<&'static str> {
    match tone {
        Tone::Plain => None,
        Tone::Party => Some("#2a9fb5"),
        Tone::Faction => Some("#8a5cd6"),
        Tone::Good => Some("#2e9e57"),
        Tone::Bad => Some("#d9453d"),
        Tone::Urgent => Some("#e08a1e"),
    }
}

/// Words that can end no label, and start no tag or markdown.
fn label(words: &str) -> String {
    let is_syntax = |c: char| "\"#&<>`|\\*_%$;:".contains(c);
    words.chars().map(|c| if is_syntax(c) { format!("#{};", u32::from(c)) } else { c.to_string() }).collect()
}

fn node(id: &str, node: &Node) -> String {
    let detail = node.detail.as_ref().map(|detail| format!("<br/>{}", label(detail))).unwrap_or_default();
    let style = colour(node.tone).map(|colour| format!("  style {id} stroke:{colour},stroke-width:3px\n"));
    format!("  {id}(\"<b>{}</b>{detail}\")\n{}", label(&node.name), style.unwrap_or_default())
}

pub fn of(map: &Map) -> String {
    let mut people: String =
        map.people.iter().enumerate().map(|(at, who)| node(&format!("p{at}"), who)).collect();
    for (at, edge) in map.edges.iter().enumerate() {
        let words =
            if edge.label.is_empty() { String::new() } else { format!("|\"{}\"|", label(&edge.label)) };
        people +=
            &format!("  p{} {}{words} p{}\n", edge.from, if edge.is_tie { "-.->" } else { "-->" }, edge.to);
        people.extend(
            colour(edge.tone).map(|colour| format!("  linkStyle {at} stroke:{colour},stroke-width:2px\n")),
        );
    }
    let mut plots = String::new();
    for (at, (front, threads)) in map.plots.iter().enumerate() {
        let loose = format!("  f{at}(\"No front\")\n");
        plots += &front.as_ref().map_or(loose, |front| node(&format!("f{at}"), front));
        for (inner, thread) in threads.iter().enumerate() {
            plots += &format!("{}  f{at} --- t{at}x{inner}\n", node(&format!("t{at}x{inner}"), thread));
        }
    }
    let diagram = |lines: &str| {
        if lines.is_empty() {
            "None yet.".to_owned()
        } else {
            format!("```mermaid\nflowchart LR\n{lines}```")
        }
    };
    let (people, plots) = (diagram(&people), diagram(&plots));
    format!(
        "---\n{DERIVED}: {SEAL}\n---\n\n{}\n\n## Relationships\n\n{people}\n\n## Fronts and clocks\n\n{plots}\n",
        map.caption()
    )
}

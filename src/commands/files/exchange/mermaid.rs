//! Draws the map as a note with two Mermaid diagrams.

use super::map::{Map, Node, Tone};
use crate::search::row::DERIVED;
use crate::storage::derived::CHECKSUM_PLACEHOLDER;

/// Returns the text of the note.
pub fn render(map: &Map) -> String {
    let caption = map.caption();
    let (people, plots) = (flowchart(&relationships(map)), flowchart(&plots(map)));
    format!(
        "---\n{DERIVED}: {CHECKSUM_PLACEHOLDER}\n---\n\n{caption}\n\n## Relationships\n\n{people}\n\n## Fronts and clocks\n\n{plots}\n"
    )
}

fn flowchart(lines: &str) -> String {
    if lines.is_empty() { "None yet.".to_owned() } else { format!("```mermaid\nflowchart LR\n{lines}```") }
}

fn relationships(map: &Map) -> String {
    let mut lines = String::new();
    for (index, person) in map.people.iter().enumerate() {
        lines += &node(&format!("p{index}"), person);
    }
    for (index, edge) in map.edges.iter().enumerate() {
        let arrow = if edge.is_link { "-.->" } else { "-->" };
        let label =
            if edge.label.is_empty() { String::new() } else { format!("|\"{}\"|", escaped(&edge.label)) };
        lines += &format!("  p{} {arrow}{label} p{}\n", edge.from, edge.to);
        if let Some(colour) = colour(edge.tone) {
            lines += &format!("  linkStyle {index} stroke:{colour},stroke-width:2px\n");
        }
    }
    lines
}

fn plots(map: &Map) -> String {
    let mut lines = String::new();
    for (plot_index, plot) in map.plots.iter().enumerate() {
        let front_id = format!("f{plot_index}");
        lines += &match &plot.front {
            Some(front) => node(&front_id, front),
            None => format!("  {front_id}(\"No front\")\n"),
        };
        for (thread_index, thread) in plot.threads.iter().enumerate() {
            let thread_id = format!("t{plot_index}x{thread_index}");
            lines += &node(&thread_id, thread);
            lines += &format!("  {front_id} --- {thread_id}\n");
        }
    }
    lines
}

fn node(id: &str, node: &Node) -> String {
    let detail = node.detail.as_ref().map(|detail| format!("<br/>{}", escaped(detail))).unwrap_or_default();
    let mut lines = format!("  {id}(\"<b>{}</b>{detail}\")\n", escaped(&node.name));
    if let Some(colour) = colour(node.tone) {
        lines += &format!("  style {id} stroke:{colour},stroke-width:3px\n");
    }
    lines
}

/// The colour of an outline. Nothing is filled, so that the diagram suits a light theme and a dark one.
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

/// Escapes each character that could end a label, or start HTML or markdown in it: `"` becomes `#34;`.
pub fn escaped(text: &str) -> String {
    let is_syntax = |c: char| "\"#&<>`|\\*_%$;:".contains(c);
    text.chars().map(|c| if is_syntax(c) { format!("#{};", u32::from(c)) } else { c.to_string() }).collect()
}

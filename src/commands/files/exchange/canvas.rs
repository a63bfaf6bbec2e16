//! The map as JSON Canvas 1.0: people in a ring around the party, and under them a column for each front.

use serde_json::{Value, json};

use super::map::{Map, Node, Tone};
use crate::storage::derived::SEAL;

const WIDTH: i64 = 280;
const HEIGHT: i64 = 110;
const GAP: i64 = 60;

type Point = (i64, i64);

#[derive(Default)]
struct Canvas {
    nodes: Vec<Value>,
    edges: Vec<Value>,
}

fn coloured(mut item: Value, tone: Tone) -> Value {
    let preset = [Tone::Bad, Tone::Urgent, Tone::Plain, Tone::Good, Tone::Party, Tone::Faction]
        .iter()
        .position(|own| *own == tone);
    if let Some(preset) = preset.filter(|_| tone != Tone::Plain) {
        item["color"] = (preset + 1).to_string().into();
    }
    item
}

pub fn of(map: &Map) -> String {
    let (mut canvas, places) = (Canvas::default(), ring(map));
    let (left, top, bottom) = canvas.group("people", "Relationships", &places);
    map.people
        .iter()
        .zip(&places)
        .enumerate()
        .for_each(|(at, (who, place))| canvas.card(&format!("p{at}"), who, *place));
    for (at, edge) in map.edges.iter().enumerate() {
        let same_pair = |other: &&crate::commands::files::exchange::map::Edge| {
            (other.from, other.to) == (edge.from, edge.to) || (other.from, other.to) == (edge.to, edge.from)
        };
        let ((from_x, from_y), (to_x, to_y)) = (places[edge.from], places[edge.to]);
        // A second edge between two cards takes another way, or its label would cover the first.
        let is_second = map.edges[..at].iter().filter(same_pair).count() % 2 == 1;
        let sides = match (to_x - from_x, to_y - from_y) {
            (across, down) if is_second => {
                if across.abs() > down.abs() {
                    ("top", "top")
                } else {
                    ("right", "right")
                }
            }
            (across, down) if across.abs() > down.abs() + WIDTH / 2 => {
                if across > 0 {
                    ("right", "left")
                } else {
                    ("left", "right")
                }
            }
            (_, down) => {
                if down > 0 {
                    ("bottom", "top")
                } else {
                    ("top", "bottom")
                }
            }
        };
        let mut line = line(&format!("p{}", edge.from), &format!("p{}", edge.to), sides, canvas.edges.len());
        line["label"] = edge.label.clone().into();
        canvas.edges.push(coloured(line, edge.tone));
    }
    let place = |column: usize, row: usize| {
        (
            left + GAP + column as i64 * (WIDTH + 2 * GAP) + if row > 0 { GAP } else { 0 },
            bottom + 3 * GAP + row as i64 * (HEIGHT + GAP / 2),
        )
    };
    let all = map
        .plots
        .iter()
        .enumerate()
        .flat_map(|(column, (_, threads))| (0..=threads.len()).map(move |row| place(column, row)));
    canvas.group("plots", "Fronts and clocks", &all.collect::<Vec<_>>());
    for (column, (front, threads)) in map.plots.iter().enumerate() {
        let loose =
            Node { target: String::new(), name: "No front".to_owned(), detail: None, tone: Tone::Plain };
        canvas.card(&format!("f{column}"), front.as_ref().unwrap_or(&loose), place(column, 0));
        for (row, thread) in threads.iter().enumerate() {
            let id = format!("t{column}x{row}");
            canvas.card(&id, thread, place(column, row + 1));
            canvas.edges.push(line(&format!("f{column}"), &id, ("left", "left"), canvas.edges.len()));
        }
    }
    let caption = json!({
        "id": SEAL,
        "type": "text",
        "text": map.caption(),
        "x": left,
        "y": top - HEIGHT - 2 * GAP,
        "width": 2 * WIDTH,
        "height": HEIGHT,
    });
    format!("{:#}\n", json!({"nodes": ([vec![caption], canvas.nodes].concat()), "edges": canvas.edges}))
}

fn line(from: &str, to: &str, sides: (&str, &str), number: usize) -> Value {
    json!({"id": format!("e{number}"), "fromNode": from, "fromSide": sides.0, "toNode": to, "toSide": sides.1})
}

/// The party on an inner ring, and the rest on an outer one, each beside those to whom they are tied.
fn ring(map: &Map) -> Vec<Point> {
    let party = map.people.iter().filter(|who| who.tone == Tone::Party).count();
    let (mut order, mut waiting): (Vec<usize>, Vec<usize>) =
        (Vec::new(), (party..map.people.len()).rev().collect());
    while let Some(who) = waiting.pop() {
        if !order.contains(&who) {
            order.push(who);
            let others = map
                .edges
                .iter()
                .filter(|edge| edge.from == who || edge.to == who)
                .map(|edge| edge.from + edge.to - who);
            waiting.extend(others.filter(|other| *other >= party));
        }
    }
    // Neighbours are a card's diagonal and a label apart, at whatever angle.
    let apart = (WIDTH + 3 * GAP) as f64;
    let radius = |count: usize| {
        if count < 2 { 0.0 } else { apart / 2.0 / (std::f64::consts::PI / count as f64).sin() }
    };
    let on = |radius: f64, at: usize, count: usize| {
        let (down, across) = (std::f64::consts::TAU * at as f64 / count as f64).sin_cos();
        ((radius * across).round() as i64, (radius * down).round() as i64)
    };
    let outer = radius(order.len()).max(radius(party) + 1.4 * apart);
    let place = |who: usize| {
        order
            .iter()
            .position(|own| *own == who)
            .map_or_else(|| on(radius(party), who, party), |at| on(outer, at, order.len()))
    };
    (0..map.people.len()).map(place).collect()
}

impl Canvas {
    /// Frames the cards at `places`, and gives its left, top and bottom.
    fn group(&mut self, id: &str, label: &str, places: &[Point]) -> (i64, i64, i64) {
        let span = |of: fn(&Point) -> i64| places.iter().map(of).min().zip(places.iter().map(of).max());
        let Some(((left, right), (top, bottom))) = span(|place| place.0).zip(span(|place| place.1)) else {
            return (0, 0, 0);
        };
        let (x, y, width, height) =
            (left - GAP, top - GAP, right - left + WIDTH + 2 * GAP, bottom - top + HEIGHT + 2 * GAP);
        self.nodes.push(json!({
            "id": id,
            "type": "group",
            "label": label,
            "x": x,
            "y": y,
            "width": width,
            "height": height,
        }));
        (x, y, y + height)
    }

    fn card(&mut self, id: &str, node: &Node, (x, y): Point) {
        let name = node.name.replace(['[', ']', '|'], " ");
        let name = if node.target.is_empty() { name } else { format!("[[{}|{name}]]", node.target) };
        let text = format!("**{name}**\n{}", node.detail.as_deref().unwrap_or_default());
        self.nodes.push(coloured(
            json!({
                "id": id,
                "type": "text",
                "text": text.trim_end(),
                "x": x,
                "y": y,
                "width": WIDTH,
                "height": HEIGHT,
            }),
            node.tone,
        ));
    }
}

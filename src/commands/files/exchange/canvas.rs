//! Draws the map as JSON Canvas 1.0: people in a ring around the party, and below them a column for each front.

use std::f64::consts::{PI, TAU};

use serde_json::{Value, json};

use super::map::{Edge, Map, Node, Tone};
use crate::storage::derived::CHECKSUM_PLACEHOLDER;

const CARD_WIDTH: i64 = 280;
const CARD_HEIGHT: i64 = 110;
const GAP: i64 = 60;
/// The distance between neighbours on a ring. It leaves room for a card and a label at any angle.
const RING_SPACING: f64 = (CARD_WIDTH + 3 * GAP) as f64;

/// The top left corner of a card.
#[derive(Clone, Copy)]
struct Point {
    x: i64,
    y: i64,
}

/// The outline of a group of cards.
#[derive(Default)]
struct Frame {
    left: i64,
    top: i64,
    bottom: i64,
}

/// The side of one card at which a line starts, and the side of the other at which it ends.
type Sides = (&'static str, &'static str);

#[derive(Default)]
struct Canvas {
    nodes: Vec<Value>,
    edges: Vec<Value>,
}

/// Returns the text of the `.canvas` file.
pub fn render(map: &Map) -> String {
    let mut canvas = Canvas::default();
    let people = canvas.add_people(map);
    canvas.add_plots(map, Point { x: people.left + GAP, y: people.bottom + 3 * GAP });
    let caption = json!({
        "id": CHECKSUM_PLACEHOLDER,
        "type": "text",
        "text": map.caption(),
        "x": people.left,
        "y": people.top - CARD_HEIGHT - 2 * GAP,
        "width": 2 * CARD_WIDTH,
        "height": CARD_HEIGHT,
    });
    canvas.nodes.insert(0, caption);
    format!("{:#}\n", json!({"nodes": canvas.nodes, "edges": canvas.edges}))
}

impl Canvas {
    fn add_people(&mut self, map: &Map) -> Frame {
        let positions = positions_of_people(map);
        let frame = self.add_group("people", "Relationships", &positions);
        for (index, (person, position)) in map.people.iter().zip(&positions).enumerate() {
            self.add_card(&format!("p{index}"), person, *position);
        }
        for (index, edge) in map.edges.iter().enumerate() {
            let parallel_edges = map.edges[..index].iter().filter(|earlier| join_same_pair(earlier, edge));
            let takes_detour = parallel_edges.count() % 2 == 1;
            let sides = sides(positions[edge.from], positions[edge.to], takes_detour);
            let line = self.add_line(&format!("p{}", edge.from), &format!("p{}", edge.to), sides);
            line["label"] = edge.label.as_str().into();
            set_colour(line, edge.tone);
        }
        frame
    }

    /// Adds a column for each plot, from `origin` to the right: the front on top, its threads indented.
    fn add_plots(&mut self, map: &Map, origin: Point) {
        let position = |column: usize, row: usize| {
            let indent = if row > 0 { GAP } else { 0 };
            Point {
                x: origin.x + column as i64 * (CARD_WIDTH + 2 * GAP) + indent,
                y: origin.y + row as i64 * (CARD_HEIGHT + GAP / 2),
            }
        };
        let mut positions = Vec::new();
        for (column, plot) in map.plots.iter().enumerate() {
            positions.extend((0..=plot.threads.len()).map(|row| position(column, row)));
        }
        self.add_group("plots", "Fronts and clocks", &positions);

        let no_front =
            Node { link_target: String::new(), name: "No front".to_owned(), detail: None, tone: Tone::Plain };
        for (column, plot) in map.plots.iter().enumerate() {
            let front_id = format!("f{column}");
            self.add_card(&front_id, plot.front.as_ref().unwrap_or(&no_front), position(column, 0));
            for (index, thread) in plot.threads.iter().enumerate() {
                let thread_id = format!("t{column}x{index}");
                self.add_card(&thread_id, thread, position(column, index + 1));
                self.add_line(&front_id, &thread_id, ("left", "left"));
            }
        }
    }

    /// Draws a frame around the cards at `positions`, unless there are none.
    fn add_group(&mut self, id: &str, label: &str, positions: &[Point]) -> Frame {
        let Some(&first) = positions.first() else { return Frame::default() };
        let (mut min, mut max) = (first, first);
        for position in positions {
            min = Point { x: min.x.min(position.x), y: min.y.min(position.y) };
            max = Point { x: max.x.max(position.x), y: max.y.max(position.y) };
        }
        let frame = Frame { left: min.x - GAP, top: min.y - GAP, bottom: max.y + CARD_HEIGHT + GAP };
        self.nodes.push(json!({
            "id": id,
            "type": "group",
            "label": label,
            "x": frame.left,
            "y": frame.top,
            "width": max.x + CARD_WIDTH + GAP - frame.left,
            "height": frame.bottom - frame.top,
        }));
        frame
    }

    fn add_card(&mut self, id: &str, node: &Node, position: Point) {
        let mut title = node.name.replace(['[', ']', '|'], " ");
        if !node.link_target.is_empty() {
            title = format!("[[{}|{title}]]", node.link_target);
        }
        let text = format!("**{title}**\n{}", node.detail.as_deref().unwrap_or_default());
        let mut card = json!({
            "id": id,
            "type": "text",
            "text": text.trim_end(),
            "x": position.x,
            "y": position.y,
            "width": CARD_WIDTH,
            "height": CARD_HEIGHT,
        });
        set_colour(&mut card, node.tone);
        self.nodes.push(card);
    }

    /// Joins two cards, and returns the line so that the caller can label it.
    fn add_line(&mut self, from: &str, to: &str, (from_side, to_side): Sides) -> &mut Value {
        let index = self.edges.len();
        self.edges.push(json!({
            "id": format!("e{index}"),
            "fromNode": from,
            "fromSide": from_side,
            "toNode": to,
            "toSide": to_side,
        }));
        &mut self.edges[index]
    }
}

/// Gives a card or a line one of Obsidian's six preset colours.
fn set_colour(item: &mut Value, tone: Tone) {
    let preset = match tone {
        Tone::Plain => return,
        Tone::Bad => "1",
        Tone::Urgent => "2",
        Tone::Good => "4",
        Tone::Party => "5",
        Tone::Faction => "6",
    };
    item["color"] = preset.into();
}

fn join_same_pair(a: &Edge, b: &Edge) -> bool {
    (a.from, a.to) == (b.from, b.to) || (a.from, a.to) == (b.to, b.from)
}

/// Joins the sides that face each other. A second line between two cards takes a detour, or its label
/// would cover the first one's.
fn sides(from: Point, to: Point, takes_detour: bool) -> Sides {
    let (across, down) = (to.x - from.x, to.y - from.y);
    if takes_detour {
        return if across.abs() > down.abs() { ("top", "top") } else { ("right", "right") };
    }
    if across.abs() > down.abs() + CARD_WIDTH / 2 {
        return if across > 0 { ("right", "left") } else { ("left", "right") };
    }
    if down > 0 { ("bottom", "top") } else { ("top", "bottom") }
}

/// The position of each of `map.people`: the party on an inner ring, and the others on an outer one.
fn positions_of_people(map: &Map) -> Vec<Point> {
    let party_size = map.people.iter().filter(|person| person.tone == Tone::Party).count();
    let others = outer_ring_order(map, party_size);
    let inner_radius = ring_radius(party_size);
    let outer_radius = ring_radius(others.len()).max(inner_radius + 1.4 * RING_SPACING);
    let position = |person: usize| match others.iter().position(|other| *other == person) {
        Some(place) => point_on_ring(outer_radius, place, others.len()),
        None => point_on_ring(inner_radius, person, party_size),
    };
    (0..map.people.len()).map(position).collect()
}

/// The indexes of the people outside the party. The order is depth first, so that those who are joined by
/// an edge tend to be neighbours.
fn outer_ring_order(map: &Map, party_size: usize) -> Vec<usize> {
    let mut order = Vec::new();
    let mut to_visit: Vec<usize> = (party_size..map.people.len()).rev().collect();
    while let Some(person) = to_visit.pop() {
        if order.contains(&person) {
            continue;
        }
        order.push(person);
        let edges = map.edges.iter().filter(|edge| edge.from == person || edge.to == person);
        let other_ends = edges.map(|edge| if edge.from == person { edge.to } else { edge.from });
        to_visit.extend(other_ends.filter(|other| *other >= party_size));
    }
    order
}

/// The radius at which `count` cards are [`RING_SPACING`] apart.
fn ring_radius(count: usize) -> f64 {
    if count < 2 { 0.0 } else { RING_SPACING / 2.0 / (PI / count as f64).sin() }
}

fn point_on_ring(radius: f64, place: usize, count: usize) -> Point {
    let (sine, cosine) = (TAU * place as f64 / count as f64).sin_cos();
    Point { x: (radius * cosine).round() as i64, y: (radius * sine).round() as i64 }
}

//! Rewrites the links in a stored change, as Obsidian rewrites them in the notes when a note is renamed.

use serde_json::Value;

use super::{Change, Op};
use crate::markdown::link::{self, Link};

impl Change {
    /// The change with other targets in its links. `new_target` is given each link and its target as
    /// written, and returns `None` to keep it.
    pub fn with_link_targets(&self, new_target: &impl Fn(&Link, &str) -> Option<String>) -> Self {
        let Ok(mut stored) = serde_json::to_value(self) else { return self.clone() };
        replace_targets(&mut stored, new_target);
        let respelt = serde_json::from_value(stored).unwrap_or_else(|_| self.clone());
        Self { note: self.note.clone(), ..respelt }
    }

    /// The links in what the change replaced and in what it wrote, each with its target as written.
    pub fn links(&self) -> [Vec<(Link, String)>; 2] {
        let links_in = |text: &String| {
            let with_target = |link: Link| {
                let target = text[link.target_span.clone()].to_owned();
                (link, target)
            };
            link::find(text).into_iter().map(with_target).collect::<Vec<_>>()
        };
        self.texts().map(|texts| texts.iter().flat_map(links_in).collect())
    }

    /// The texts before the change, and those after it. Both include the values that identify a list entry.
    fn texts(&self) -> [Vec<String>; 2] {
        match &self.op {
            Op::Field(edit) => {
                [(&edit.before, None), (&edit.after, edit.after.as_ref())].map(|(value, put)| {
                    let mut texts = Vec::new();
                    let path = edit.path.leading_to(put);
                    let is_entry_absent = path.ends_at_item() && value.is_none();
                    for mut value in path.identities().filter(|_| !is_entry_absent).chain(value.clone()) {
                        for_each_text(&mut value, &mut |text| texts.push(std::mem::take(text)));
                    }
                    texts
                })
            }
            Op::Text(edit) => [vec![edit.before.clone()], vec![edit.after.clone()]],
            Op::File { before, after } => [before, after].map(|text| text.iter().cloned().collect()),
            Op::Move { .. } => Default::default(),
        }
    }
}

fn replace_targets(value: &mut Value, new_target: &impl Fn(&Link, &str) -> Option<String>) {
    for_each_text(value, &mut |text| {
        for link in link::find(text).into_iter().rev() {
            if let Some(target) = new_target(&link, &text[link.target_span.clone()]) {
                text.replace_range(link.target_span, &target);
            }
        }
    });
}

fn for_each_text(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_text(item, visit)),
        Value::Object(map) => map.values_mut().for_each(|item| for_each_text(item, visit)),
        _ => {}
    }
}

//! An event as an audience may see it, judged both by what was secret then and by what is now.

use serde::Serialize;
use serde_json::Value;

use crate::engine::visibility::View;
use crate::markdown::fields;
use crate::markdown::words::name_key;
use crate::model::NotePath;
use crate::model::identity;
use crate::search::row::{NameKind, RowFlag};
use crate::storage::change::{CallRecord, Change, Event, Op, is_json};
use crate::storage::paths::PROPOSALS;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct VisibleChange {
    pub note: NotePath,
    pub field: String,
    pub before: Value,
    pub after: Value,
}

/// Whether history may speak of a file, which may be gone or have moved.
fn is_open(view: &View<'_>, path: &str) -> bool {
    let campaign = view.campaign();
    match campaign.row(path) {
        _ if view.is_gm() || is_json(path) => true,
        Some(row) => view.sees(row),
        None => {
            let heirs = campaign.named(&name_key(identity::id(path)));
            view.may_name(path)
                && !heirs.iter().any(|(naming, row)| *naming < NameKind::Trigger && row.is(RowFlag::Secret))
        }
    }
}

/// A change as a receipt or the log gives it. Bookkeeping is left out.
pub fn change(view: &View<'_>, change: &Change) -> Option<VisibleChange> {
    if change.is_bookkeeping || change.note.starts_with(PROPOSALS) || !is_visible(view, change) {
        return None;
    }
    let words =
        |text: &str| Some(text.trim()).filter(|text| !text.is_empty()).map(Value::from).unwrap_or_default();
    let (field, before, after) = match &change.op {
        Op::Field(edit) => {
            let shown = |value: &Option<Value>| {
                value
                    .as_ref()
                    .and_then(|value| view.redact_value(&change.note, &edit.path, value))
                    .unwrap_or_default()
            };
            (edit.path.to_string(), shown(&edit.before), shown(&edit.after))
        }
        Op::Text(edit) => {
            // Only what the note shows today is quoted: a GM may have hidden the rest since.
            let stands = |text: &str| {
                view.is_gm()
                    || view
                        .record(&change.note)
                        .is_some_and(|note| note.body.contains(&text.trim().replace("\r\n", "\n")))
            };
            let quoted =
                |text: &str| if stands(text) || text.is_empty() { words(text) } else { "…".into() };
            (
                edit.section.clone().unwrap_or_else(|| "text".to_owned()),
                quoted(&edit.before),
                quoted(&edit.after),
            )
        }
        Op::File { before, after } => (
            "file".to_owned(),
            before.as_ref().map(|_| change.note.clone()).into(),
            after.as_ref().map(|_| change.note.clone()).into(),
        ),
        Op::Move { to } => ("file".to_owned(), change.note.clone().into(), to.clone().into()),
    };
    (before != after || matches!(change.op, Op::Text(_))).then(|| VisibleChange {
        note: change.note.clone(),
        field,
        before,
        after,
    })
}

fn is_visible(view: &View<'_>, change: &Change) -> bool {
    let moved_in_sight = if let Op::Move { to } = &change.op { is_open(view, to) } else { true };
    let in_own_view = match (&change.op, view.character()) {
        (Op::Field(_), Some(who)) => who.path == change.note || is_json(&change.note),
        (_, who) => who.is_none(),
    };
    view.is_gm() || (!change.secret && is_open(view, &change.note) && moved_in_sight && in_own_view)
}

/// Whether a change that was public has since been hidden, so that its call may tell of a secret.
fn is_hidden_since(view: &View<'_>, change: &Change) -> bool {
    let only_the_gm_reads = |words: &str| {
        let holds = |view: &View<'_>| {
            view.record(&change.note).is_some_and(|note| {
                note.body.contains(words)
                    || note.fields.values().any(|value| fields::display(value).contains(words))
            })
        };
        words.len() > 3 && !holds(view) && holds(&view.campaign().gm())
    };
    let in_a_secret = match &change.op {
        Op::Field(edit) => edit.after.as_ref().is_some_and(|value| {
            view.redact_value(&change.note, &edit.path, value).is_none()
                || value.as_str().is_some_and(|words| !words.contains("[[") && only_the_gm_reads(words))
        }),
        Op::Text(edit) => edit
            .block_id()
            .or(Some(edit.after.trim()).filter(|text| !text.contains("[[")))
            .is_some_and(only_the_gm_reads),
        _ => false,
    };
    !change.secret && (in_a_secret || !is_open(view, &change.note))
}

/// An old event with the calls that the narrator may no longer see marked secret.
pub fn as_of_today(view: &View<'_>, mut event: Event) -> Event {
    for change in event.changes.iter().filter(|change| is_hidden_since(&view.campaign().narrator(), change)) {
        if let Some(call) = event.calls.get_mut(change.call) {
            call.secret = true;
            call.remarks.iter_mut().for_each(|remark| remark.secret = true);
        }
    }
    event
}

pub struct VisibleEvent<'a> {
    pub event: &'a Event,
    pub calls: Vec<&'a CallRecord>,
    pub changes: Vec<VisibleChange>,
}

impl<'a> VisibleEvent<'a> {
    /// None if the audience may know nothing of it. A character sees only how their own note changed.
    pub fn of(view: &View<'_>, event: &'a Event) -> Option<Self> {
        let narrator = view.campaign().narrator();
        let is_open = |index: usize| {
            let mut own = event.changes.iter().filter(|change| change.call == index);
            view.is_gm()
                || (!event.calls[index].secret && !own.any(|change| is_hidden_since(&narrator, change)))
        };
        let open: Vec<usize> = (0..event.calls.len()).filter(|&index| is_open(index)).collect();
        let calls: Vec<_> =
            open.iter().filter(|_| view.character().is_none()).map(|&index| &event.calls[index]).collect();
        let changes: Vec<_> = event
            .changes
            .iter()
            .filter(|own| open.contains(&own.call))
            .filter_map(|own| change(view, own))
            .collect();
        (!calls.is_empty() || !changes.is_empty()).then_some(Self { event, calls, changes })
    }

    pub fn summary(&self) -> String {
        let of_change = |change: &VisibleChange| {
            format!(
                "{} {} → {}",
                change.field,
                fields::display(&change.before),
                fields::display(&change.after)
            )
        };
        let said: Vec<String> = if self.calls.is_empty() {
            self.changes.iter().map(of_change).collect()
        } else {
            self.calls
                .iter()
                .filter(|call| call.tool != "undo" || self.calls.len() == 1)
                .map(|call| call.summary.clone())
                .collect()
        };
        said.join("; ")
    }

    pub fn reasons(&self) -> Vec<&'a str> {
        let mut reasons: Vec<&str> = self.calls.iter().filter_map(|call| call.reason.as_deref()).collect();
        reasons.dedup();
        reasons
    }

    /// What else came of it, such as clocks that ticked.
    pub fn effects(&self, view: &View<'_>) -> String {
        let remarks = self
            .calls
            .iter()
            .flat_map(|call| &call.remarks)
            .filter(|remark| remark.code == "effect" && (view.is_gm() || !remark.secret));
        // A hidden change's summary is an effect too, but the event that it undid tells that.
        remarks.filter(|_| !self.event.is_reversal()).map(|remark| format!("; {}", remark.message)).collect()
    }

    /// Such as `7f3k2m  day 5  Find the missing shipment 5/8 → 6/8 ("The crates left by night")`.
    pub fn line(&self) -> String {
        let reasons: String = self
            .reasons()
            .iter()
            .map(|reason| format!(" (\"{}\")", crate::markdown::plain::one_line(reason)))
            .collect();
        format!("{}  day {}  {}{reasons}", self.event.id.short(), self.event.day, self.summary())
    }
}

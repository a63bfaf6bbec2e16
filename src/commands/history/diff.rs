use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::engine::campaign::Campaign;
use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::history::History;
pub use crate::engine::history::story_changes::between;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};
use crate::storage::change::revert::{self, Landed, Reverted};
use crate::storage::change::{Event, Op};
use crate::storage::paths::TEMPORAL_INDEX;
use crate::storage::{git, scan};

/// Say what changed in the story: tiers, clocks, belongings, knowledge, the new and the dead
///
/// It compares two git revisions, or one with the working tree, so hand edits are included. With
/// `session` it reads the ledger instead, and needs no git.
#[derive(Deserialize, JsonSchema)]
pub struct Diff {
    /// The older revision (HEAD)
    from: Option<String>,
    /// The newer revision; the working tree if left out
    to: Option<String>,
    /// What tools changed in this session and its downtime
    session: Option<i64>,
}

impl ReadCommand for Diff {
    const SPEC: CommandSpec = CommandSpec::new("diff", &["from", "to"], "--session 5");
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let campaign = view.campaign();
        let history = History::load(campaign.root())?;
        let (old, new) = match (self.session, self.from.as_deref().unwrap_or("HEAD"), self.to.as_deref()) {
            (Some(session), _, None) if self.from.is_none() => (
                rewound(campaign, &history, |event| event.session >= session),
                rewound(campaign, &history, |event| event.session > session),
            ),
            (Some(_), ..) => {
                return Err(Error::new(Code::Usage, "`session` and a revision exclude one another")
                    .with_hint("pass one of them"));
            }
            (None, from, to) => {
                let (from, to) = from
                    .split_once("..")
                    .filter(|_| to.is_none())
                    .map_or((from, to), |(from, to)| (from, Some(to).filter(|to| !to.is_empty())));
                (
                    at_revision(campaign, from)?,
                    to.map_or_else(|| Ok(campaign.clone()), |to| at_revision(campaign, to))?,
                )
            }
        };
        let changes =
            between(&old, &new, view, &old.edited_paths().chain(new.edited_paths()).cloned().collect());
        let lines = changes.iter().map(|change| change.words.clone());
        Ok(Answer {
            warnings: history.warnings(view),
            ..Answer::listing(json!({"changes": changes}), lines, "Nothing changed in the story.")
        })
    }
}

fn at_revision(campaign: &Campaign, revision: &str) -> Result<Campaign> {
    let (root, mut then) = (campaign.root(), campaign.clone());
    let commit = git::commit_of(root, revision)?;
    for path in git::changed_since(root, &commit)? {
        if path == TEMPORAL_INDEX || scan::is_note(&path, campaign.settings()) {
            then.put(&path, git::text_at(root, &commit, &path));
        }
    }
    Ok(then)
}

/// The campaign with the chosen events taken back, as far as the ledger alone can tell. A value that
/// was changed by hand since gives way to the one on record.
fn rewound(campaign: &Campaign, history: &History, chosen: impl Fn(&Event) -> bool) -> Campaign {
    let mut then = campaign.clone();
    for change in
        history.standing().rev().filter(|event| chosen(event)).flat_map(|event| event.direct_changes().rev())
    {
        let path = &change.note;
        let text = |path: &str| {
            crate::storage::paths::ensure_writable(path)
                .ok()
                .and_then(|()| Some(then.file(path).ok()??.note.text().to_owned()))
        };
        let earlier = match (&change.op, text(path)) {
            (Op::File { before, .. }, _) => before.clone(),
            (Op::Move { to }, _) => {
                let moved = text(to);
                then.put(to, None);
                moved
            }
            (Op::Field(edit), Some(text)) => match crate::storage::change::FieldEdit::make(
                path,
                &text,
                &edit.path.leading_to(edit.after.as_ref()),
                edit.before.clone(),
            ) {
                Ok(Some((text, _))) => Some(text),
                _ => continue,
            },
            (Op::Text(edit), Some(text)) => match revert::text(&text, edit, Landed::Surely) {
                Reverted::To(text, _) => Some(text),
                _ => continue,
            },
            (_, None) => continue,
        };
        then.put(path, earlier);
    }
    then
}

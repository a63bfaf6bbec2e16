//! A proposal: a readable note in `_gm/proposals/` that holds an agent's calls until the GM decides.

use std::collections::BTreeSet;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::delay::{SceneMark, StoryTime};
use super::rules::WaitReason;
use crate::engine::campaign::{Campaign, File};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::markdown::words::numbered_names;
use crate::markdown::{Fields, edit, literal, plain, yaml_writer};
use crate::model::vocabulary::vocabulary;
use crate::model::{EventId, NotePath, Property, Vocabulary};
use crate::storage::change::{Change, FieldPath, Op};
use crate::storage::paths::PROPOSALS;

vocabulary! {
    /// The `status` in a proposal's note. The GM may set it by hand, for `review --sync` to carry out.
    ProposalStatus { Pending "pending", Approved "approved", Rejected "rejected" }
}

/// Everything that approval needs. The note stores it as a block of JSON.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ProposedCalls {
    /// The agent's calls, each as `{tool, args}`.
    pub calls: Vec<Value>,
    /// The values that the calls would overwrite, as they were when proposed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overwrites: Vec<OverwrittenValue>,
    /// True if the agent could see secrets.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gm: bool,
    /// True if approval first undoes the earlier events of the same turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replaces_turn: bool,
    /// The story time that a late approval is backdated to. Without it, the calls happen when they are
    /// approved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub happened: Option<StoryTime>,
    /// The scene that the calls were meant for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scene: Option<SceneMark>,
}

/// The value that a property had when a proposal to set it was made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OverwrittenValue {
    pub note: NotePath,
    pub path: FieldPath,
    pub value: Option<Value>,
}

impl OverwrittenValue {
    /// The values in `start` that `changes` overwrite. Adding to an amount overwrites nothing, and
    /// neither bookkeeping nor the scene counts.
    pub fn all(start: &Campaign, changes: &[Change]) -> Vec<Self> {
        let scene = start.special_note("scene");
        let mut seen: HashMap<&NotePath, Vec<&FieldPath>> = HashMap::new();
        let mut overwritten = Vec::new();
        for change in changes {
            let Op::Field(edit) = &change.op else { continue };
            let is_scene = scene.is_some_and(|scene| scene.path == change.note);
            if change.is_bookkeeping || is_scene || edit.delta {
                continue;
            }
            let Some(note) = start.gm().record(&change.note) else { continue };
            let seen_in_note = seen.entry(&change.note).or_default();
            if seen_in_note.contains(&&edit.path) {
                continue;
            }
            seen_in_note.push(&edit.path);
            overwritten.push(Self {
                note: change.note.clone(),
                path: edit.path.clone(),
                value: edit.path.get(&note.fields).cloned(),
            });
        }
        overwritten
    }
}

/// A proposal as its note has it, secrets included.
#[derive(Debug, Clone)]
pub struct Proposal {
    pub id: String,
    pub status: ProposalStatus,
    pub why: String,
    pub summary: String,
    pub turn: Option<String>,
    /// The event that made it. A note written by hand has none.
    pub(super) event: Option<EventId>,
    /// True if only the GM may see what it would do.
    pub touches_secret: bool,
    /// An error if the note is damaged.
    pub contents: Result<ProposedCalls>,
}

fn path_of(id: &str) -> String {
    format!("{PROPOSALS}/{id}.md")
}

fn file_exists(campaign: &Campaign, path: &str) -> bool {
    matches!(campaign.file(path), Ok(Some(_)))
}

impl Proposal {
    pub fn path(&self) -> String {
        path_of(&self.id)
    }

    /// Writes the note of a new proposal, and returns its id.
    pub fn write(
        transaction: &mut Transaction,
        why: WaitReason,
        summary: &str,
        touches_secret: bool,
        proposed: &ProposedCalls,
    ) -> Result<String> {
        let id = numbered_names(&format!("p-{}", transaction.metadata.event.short()))
            .find(|id| !file_exists(transaction.campaign(), &path_of(id)))
            .unwrap_or_default();

        let mut fields = Fields::new();
        fields.insert(Property::Status.into(), ProposalStatus::Pending.into());
        fields.insert(Property::Summary.into(), plain::shortened(summary, 2000).into());
        fields.insert(Property::Why.into(), why.to_string().into());
        if touches_secret {
            fields.insert(Property::Spoiler.into(), true.into());
        }
        if let Some(turn) = &transaction.turn {
            fields.insert(Property::Turn.into(), turn.as_str().into());
        }
        fields.insert(Property::Event.into(), transaction.metadata.event.clone().into());

        let frontmatter = yaml_writer::frontmatter(&fields);
        let summary = literal::line(summary);
        let reasons = proposed.calls.iter().filter_map(|call| call["args"].text("reason"));
        let quoted_reasons: String =
            reasons.map(|reason| format!("> {}\n\n", literal::line(&reason))).collect();
        let text = format!(
            "{frontmatter}\n# Proposal {id}\n\n{summary}\n\n{quoted_reasons}It waits because {why}. \
            Run `palimpsest approve {id}` or `reject {id}`; or set `status` to approved or rejected, \
            for `watch` or `review --sync` to carry out.\n\n```json\n{:#}\n```\n",
            json!(proposed),
        );
        transaction.create_file(&path_of(&id), transaction.campaign().publishers().mark_text(&text))?;
        Ok(id)
    }

    /// The proposals that wait, oldest first.
    pub fn all(campaign: &Campaign) -> Vec<Self> {
        let folder = WalkDir::new(campaign.root().join(PROPOSALS)).min_depth(1).max_depth(1);
        let on_disk =
            folder.into_iter().flatten().filter_map(|entry| entry.file_name().to_str().map(str::to_owned));
        let mut file_names: BTreeSet<String> = on_disk.collect();
        if campaign.past().is_some() {
            // A proposal that was waiting then may have moved to `closed/` since.
            let restored =
                campaign.edited_paths().filter_map(|path| path.strip_prefix(PROPOSALS)?.strip_prefix('/'));
            file_names.extend(restored.filter(|name| !name.contains('/')).map(str::to_owned));
        }
        let ids =
            file_names.iter().filter_map(|name| name.strip_suffix(".md")).filter(|id| !id.starts_with('.'));
        let mut proposals: Vec<Self> = ids.filter_map(|id| Self::read(campaign, id)).collect();
        // Shorter ids come first, so that `p-7shwar-2` is before `p-7shwar-10`.
        proposals.sort_by_key(|proposal| (proposal.event.clone(), proposal.id.len(), proposal.id.clone()));
        proposals
    }

    /// The waiting proposal with this id. Letter case and the leading `p-` do not matter.
    pub fn find(campaign: &Campaign, id: &str) -> Result<Self> {
        let proposals = Self::all(campaign);
        let ids = proposals.iter().map(|proposal| proposal.id.clone()).collect();
        proposals.into_iter().find(|proposal| proposal.has_id(id.trim())).ok_or_else(|| {
            Error::new(Code::UnknownEvent, format!("no proposal `{id}` is waiting"))
                .with_candidates(ids)
                .with_hint(Hint::new("{} lists them", [hint::tool("review")]))
        })
    }

    fn has_id(&self, id: &str) -> bool {
        self.id.eq_ignore_ascii_case(id) || self.id.trim_start_matches("p-").eq_ignore_ascii_case(id)
    }

    /// Returns `None` only if there is no such note. A damaged one has the error in `contents`.
    fn read(campaign: &Campaign, id: &str) -> Option<Self> {
        let path = path_of(id);
        let (fields, proposed) = match campaign.file(&path).transpose()? {
            Ok(file) => (file.note.fields().clone(), read_proposed_calls(&file)),
            Err(error) => (Fields::new(), Err(error.message().to_owned())),
        };
        let damaged = |cause: String| {
            Error::new(Code::BadProposal, format!("proposal {id} is damaged: {cause}"))
                .in_file(&path)
                .with_hint(format!("mend it, or `reject {id}`"))
        };
        // Without `event` the properties are broken or hand-written, so a missing `spoiler` proves nothing.
        let touches_secret = fields.flag(Property::Spoiler) || fields.value(Property::Event).is_none();
        Some(Self {
            id: id.to_owned(),
            status: ProposalStatus::read(&fields, Property::Status).unwrap_or(ProposalStatus::Pending),
            why: fields.text(Property::Why).unwrap_or_default(),
            summary: fields.text(Property::Summary).unwrap_or_default(),
            turn: fields.text(Property::Turn),
            event: fields.text(Property::Event).map(EventId::from),
            touches_secret,
            contents: proposed.map_err(damaged),
        })
    }

    /// Sets the note's status and moves it to `closed/`, with whatever the GM wrote in it.
    pub fn close(&self, transaction: &mut Transaction, status: ProposalStatus) -> Result<()> {
        let path = self.path();
        transaction.turn = self.turn.clone();
        transaction.with_gm_access(|transaction| {
            // A damaged note cannot take the new status, but it must still be possible to reject it.
            set_status(transaction, &path, status).ok();
            let closed_path = numbered_names(&self.id)
                .map(|stem| format!("{PROPOSALS}/closed/{stem}.md"))
                .find(|path| !file_exists(transaction.campaign(), path))
                .unwrap_or_default();
            transaction.move_file(&path, &closed_path)
        })
    }
}

/// Reads the block of JSON in a proposal's note. The error says how the note is damaged.
fn read_proposed_calls(file: &File) -> Result<ProposedCalls, String> {
    edit::ensure_writable(&file.note, Some(Property::Status.word()))
        .map_err(|error| error.message().to_owned())?;
    let after_opening_fence = file.note.body().split_once("\n```json").map(|(_, rest)| rest);
    let Some((block, _)) = after_opening_fence.and_then(|rest| rest.split_once("\n```")) else {
        return Err("it has no block of JSON".to_owned());
    };
    let proposed: ProposedCalls = serde_json::from_str(block)
        .map_err(|cause| format!("its JSON cannot be read at line {} of the block", cause.line()))?;
    if proposed.calls.is_empty() && !proposed.replaces_turn {
        return Err("it holds no calls".to_owned());
    }
    Ok(proposed)
}

fn set_status(transaction: &mut Transaction, path: &str, status: ProposalStatus) -> Result<()> {
    transaction.as_bookkeeping(|transaction| {
        transaction.put(path, &FieldPath::of(Property::Status), Some(status.into()), false)
    })
}

/// After an undo has brought a proposal back, resets its status to `pending`. Otherwise `watch` would carry
/// it out again at once. It does nothing if `path` is not that of a waiting proposal.
pub fn reopen(transaction: &mut Transaction, path: &str) -> Result<()> {
    let is_waiting = path.strip_prefix(PROPOSALS).is_some_and(|rest| rest.matches('/').count() == 1);
    if !is_waiting {
        return Ok(());
    }
    let Some(file) = transaction.campaign().file(path)? else { return Ok(()) };
    let status = ProposalStatus::read(file.note.fields(), Property::Status);
    if status.is_some_and(|status| status != ProposalStatus::Pending) {
        set_status(transaction, path, ProposalStatus::Pending)?;
    }
    Ok(())
}

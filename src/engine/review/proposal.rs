//! A proposal: a readable note in `_gm/proposals/` that holds an agent's calls until the GM decides.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::campaign::Campaign;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::{Fields, plain, yaml_writer};
use crate::model::NotePath;
use crate::model::Vocabulary;
use crate::model::vocabulary::vocabulary;
use crate::storage::change::{Change, FieldPath, Op};
use crate::storage::paths::PROPOSALS;

vocabulary! {
    /// A proposal's `status`.
    Verdict { Pending "pending", Approved "approved", Rejected "rejected" }
}

/// What approval needs, kept as JSON in the note.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Held {
    /// `{tool, args}` each.
    pub calls: Vec<Value>,
    /// The values that the calls would overwrite, as they were when proposed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overwrites: Vec<Overwritten>,
    /// Whether the agent could see secrets.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gm: bool,
    /// Whether approval first takes back what its turn has done.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replaces_turn: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Overwritten {
    pub note: NotePath,
    pub path: FieldPath,
    pub value: Option<Value>,
}

impl Overwritten {
    /// What `changes` set outright in the notes of `start`. An amount that moves overwrites nothing.
    pub fn all(start: &Campaign, changes: &[Change]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for change in changes.iter().filter(|change| {
            !change.is_bookkeeping
                && start.special_note("scene").is_none_or(|scene| scene.path != change.note)
        }) {
            if let (Op::Field(edit), Some(note)) = (&change.op, start.gm().record(&change.note))
                && !edit.delta
                && !all.iter().any(|known| known.note == change.note && known.path == edit.path)
            {
                all.push(Self {
                    note: change.note.clone(),
                    path: edit.path.clone(),
                    value: edit.path.get(&note.fields).cloned(),
                });
            }
        }
        all
    }
}

#[derive(Debug, Clone)]
pub struct Proposal {
    pub id: String,
    pub status: Verdict,
    pub why: String,
    pub summary: String,
    pub turn: Option<String>,
    /// It would spoil something for anyone but the GM.
    pub spoils: bool,
    pub held: Result<Held>,
}

fn path_of(id: &str) -> String {
    format!("{PROPOSALS}/{id}.md")
}

impl Proposal {
    pub fn path(&self) -> String {
        path_of(&self.id)
    }

    /// Writes a new proposal, and gives its id.
    pub fn write(
        transaction: &mut Transaction,
        why: &str,
        summary: &str,
        spoils: bool,
        held: &Held,
    ) -> Result<String> {
        let event = transaction.metadata.event.short();
        let mut ids =
            (1..).map(|count| if count == 1 { format!("p-{event}") } else { format!("p-{event}-{count}") });
        let id = ids
            .find(|id| !matches!(transaction.campaign().file(&path_of(id)), Ok(Some(_))))
            .unwrap_or_default();
        let properties = [
            ("status", Some(Verdict::Pending.into())),
            ("summary", Some(plain::shortened(summary, 2000).into())),
            ("why", Some(why.into())),
            ("spoiler", spoils.then_some(true.into())),
            ("turn", transaction.turn.clone().map(Value::from)),
            ("event", Some(transaction.metadata.event.clone().into())),
        ];
        let fields: Fields =
            properties.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
        let reasons = held
            .calls
            .iter()
            .filter_map(|call| call["args"].text("reason"))
            .map(|reason| format!("> {}\n\n", plain::inert_line(&reason)));
        let text = format!(
            "{}\n# Proposal {id}\n\n{}\n\n{}It waits because {why}. Run `palimpsest approve {id}` or `reject {id}`; or set `status` to approved or rejected, for `watch` or `review --sync` to carry out.\n\n```json\n{:#}\n```\n",
            yaml_writer::frontmatter(&fields),
            plain::inert_line(summary),
            reasons.collect::<String>(),
            serde_json::json!(held),
        );
        transaction.create_file(&path_of(&id), text).map(|()| id)
    }

    /// The proposals that wait, oldest first.
    pub fn all(campaign: &Campaign) -> Vec<Self> {
        let entries = walkdir::WalkDir::new(campaign.root().join(PROPOSALS))
            .min_depth(1)
            .max_depth(1)
            .into_iter()
            .flatten();
        let ids =
            entries.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".md")?.to_owned()));
        let mut all: Vec<_> =
            ids.filter(|id| !id.starts_with('.')).filter_map(|id| Self::read(campaign, &id)).collect();
        all.sort_by_key(|(event, proposal)| (event.clone(), proposal.id.len(), proposal.id.clone()));
        all.into_iter().map(|(_, proposal)| proposal).collect()
    }

    pub fn find(campaign: &Campaign, id: &str) -> Result<Self> {
        let all = Self::all(campaign);
        let ids = all.iter().map(|proposal| proposal.id.clone()).collect();
        let is_it = |proposal: &Self| {
            [proposal.id.as_str(), proposal.id.trim_start_matches("p-")]
                .iter()
                .any(|own| own.eq_ignore_ascii_case(id.trim()))
        };
        all.into_iter().find(is_it).ok_or_else(|| {
            Error::new(Code::UnknownEvent, format!("no proposal `{id}` is waiting"))
                .with_candidates(ids)
                .with_hint("`review` lists them")
        })
    }

    /// With the id of the event that made it.
    fn read(campaign: &Campaign, id: &str) -> Option<(String, Self)> {
        let path = path_of(id);
        let damaged = |cause: String| {
            Error::new(Code::BadProposal, format!("proposal {id} is damaged: {cause}"))
                .in_file(&path)
                .with_hint(format!("mend it, or `reject {id}`"))
        };
        let file = campaign.file(&path).transpose()?;
        let fields = file.as_ref().map(|file| file.note.fields().clone()).unwrap_or_default();
        let held = file.map_err(|error| damaged(error.message().to_owned())).and_then(|file| {
            crate::markdown::edit::ensure_writable(&file.note, Some("status"))
                .map_err(|error| damaged(error.message().to_owned()))?;
            let block = file
                .note
                .body()
                .split_once("\n```json")
                .and_then(|(_, rest)| Some(rest.split_once("\n```")?.0));
            let held: Held =
                serde_json::from_str(block.ok_or_else(|| damaged("it has no block of JSON".to_owned()))?)
                    .map_err(|cause| {
                        damaged(format!("its JSON cannot be read at line {} of the block", cause.line()))
                    })?;
            if held.calls.is_empty() && !held.replaces_turn {
                Err(damaged("it holds no calls".to_owned()))
            } else {
                Ok(held)
            }
        });
        let proposal = Self {
            id: id.to_owned(),
            status: Verdict::read(&fields, "status").unwrap_or(Verdict::Pending),
            why: fields.text("why").unwrap_or_default(),
            summary: fields.text("summary").unwrap_or_default(),
            turn: fields.text("turn"),
            spoils: fields.flag("spoiler") || fields.value("event").is_none(),
            held,
        };
        Some((fields.text("event").unwrap_or_default(), proposal))
    }

    /// Files it under `closed/`, with whatever the GM wrote in it.
    pub fn close(&self, transaction: &mut Transaction, verdict: Verdict) -> Result<()> {
        let path = self.path();
        transaction.turn = self.turn.clone();
        transaction.with_gm_access(|transaction| {
            // A damaged one must still be possible to reject.
            let _ = transaction.as_bookkeeping(|transaction| {
                transaction.put(&path, &FieldPath::of("status"), Some(verdict.into()), false)
            });
            let mut places = (1..).map(|count| {
                format!(
                    "{PROPOSALS}/closed/{}{}.md",
                    self.id,
                    if count == 1 { String::new() } else { format!("-{count}") }
                )
            });
            let place = places
                .find(|place| !matches!(transaction.campaign().file(place), Ok(Some(_))))
                .unwrap_or_default();
            transaction.move_file(&path, &place)
        })
    }
}

/// A proposal that an undo has brought back waits again, or `watch` would settle it at once.
pub fn reopen(transaction: &mut Transaction, path: &str) -> Result<()> {
    let waits = path.strip_prefix(PROPOSALS).is_some_and(|rest| rest.matches('/').count() == 1);
    let settled = |file: &crate::engine::campaign::File| {
        Verdict::read(file.note.fields(), "status").is_some_and(|status| status != Verdict::Pending)
    };
    match waits && transaction.campaign().file(path)?.is_some_and(|file| settled(&file)) {
        true => transaction.as_bookkeeping(|transaction| {
            transaction.put(path, &FieldPath::of("status"), Some(Verdict::Pending.into()), false)
        }),
        false => Ok(()),
    }
}

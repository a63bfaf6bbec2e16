//! The one list of tools, and the one way in which a call becomes a draft.

mod apply;
mod approve;
pub mod arguments;
pub mod call;
mod catalogue;
mod policy;
pub mod receipt;
mod reject;
mod review;
#[cfg(feature = "narrator")]
pub mod transcribe;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::check::tool::CheckCampaign;
use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::tool::{Answer, ReadTool, Spec, WriteTool};
use crate::view::{Campaign, View};
use crate::{context, history, reads, tools as story};
pub use catalogue::{ListTools, Tool, tools};
pub use policy::submit;
#[cfg(feature = "narrator")]
pub use policy::take_back_turn;

type Read = fn(&View<'_>, Value) -> Result<Answer>;
type Plan = fn(&mut Draft, Value) -> Result<String>;
/// The calls that a flag stands for, each of which is its own commit.
type Each = fn(&Campaign) -> Vec<(&'static str, Value)>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Look,
    People,
    Threads,
    World,
    Knowledge,
    History,
    Files,
}

/// How a write stands to batches and to the review policy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It can be batched and proposed.
    Story,
    /// It holds other calls.
    Batch,
    /// It works on the ledger, so it stands alone and is never proposed.
    Reversal,
    /// Only a person may make it.
    Decision,
    /// It records words and settles nothing, so no policy binds it.
    Transcript,
}

#[derive(Debug)]
pub struct Entry {
    pub spec: Spec,
    pub group: Group,
    pub role: Role,
    pub read: Option<Read>,
    pub plan: Option<Plan>,
    /// The flag that makes a read a write, or one call many.
    pub switch: Option<&'static str>,
    pub each: Option<Each>,
    /// Its answer holds the campaign's problems, and follows its receipt when it writes.
    pub reports: bool,
    own_schema: fn() -> Value,
}

fn parse<T: DeserializeOwned>(args: Value) -> Result<T> {
    serde_json::from_value(args).map_err(|cause| {
        Error::new(Code::Usage, cause.to_string()).with_hint("`tools --json` gives each tool's arguments")
    })
}

fn schema_of<T: JsonSchema>() -> Value {
    let settings =
        schemars::generate::SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

const fn read<T: ReadTool>(group: Group) -> Entry {
    let read: Read = |view, args| parse::<T>(args)?.read(view);
    Entry { read: Some(read), ..Entry::new::<T>(T::SPEC, group) }
}

const fn write<T: WriteTool>(group: Group) -> Entry {
    let plan: Plan = |draft, args| parse::<T>(args)?.plan(draft);
    Entry { plan: Some(plan), ..Entry::new::<T>(T::SPEC, group) }
}

impl Entry {
    const fn new<T: JsonSchema>(spec: Spec, group: Group) -> Self {
        Self {
            spec,
            group,
            role: Role::Story,
            read: None,
            plan: None,
            switch: None,
            each: None,
            reports: false,
            own_schema: schema_of::<T>,
        }
    }

    const fn in_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    const fn writing<T: WriteTool>(self, switch: &'static str) -> Self {
        Self { plan: write::<T>(self.group).plan, switch: Some(switch), ..self }
    }

    const fn reporting(self) -> Self {
        Self { reports: true, ..self }
    }

    const fn for_each(self, switch: &'static str, each: Each) -> Self {
        Self { role: Role::Decision, switch: Some(switch), each: Some(each), ..self }
    }

    pub fn writes(&self) -> bool {
        self.read.is_none() || self.switch.is_some()
    }
}

pub static ENTRIES: &[Entry] = {
    use Group::*;
    &[
        read::<context::ReadContext>(Look),
        read::<reads::status::Status>(Look),
        read::<reads::search::Search>(Look),
        read::<reads::show::Show>(Look),
        read::<reads::list::List>(Look),
        read::<reads::resolve_name::ResolveName>(Look),
        read::<reads::get_npc_relationships::GetNpcRelationships>(Look),
        read::<ListTools>(Look),
        read::<reads::prompt::Prompt>(Look),
        write::<story::create_entity::CreateEntity>(People),
        write::<story::update_entity::UpdateEntity>(People),
        write::<story::rename_entity::RenameEntity>(People),
        write::<story::merge_entity::MergeEntity>(People),
        write::<story::update_pc::UpdatePc>(People),
        write::<story::adjust_resource::AdjustResource>(People),
        write::<story::move_item::MoveItem>(People),
        write::<story::update_relationship::UpdateRelationship>(People),
        write::<story::link_entities::LinkEntities>(People),
        write::<story::promote_companion::PromoteCompanion>(People),
        write::<story::add_mark::AddMark>(People),
        write::<story::retire_pc::RetirePc>(People),
        write::<story::add_thread::AddThread>(Threads),
        write::<story::update_thread::UpdateThread>(Threads),
        write::<story::resolve_thread::ResolveThread>(Threads),
        write::<story::set_clock::SetClock>(Threads),
        write::<story::advance_clock::AdvanceClock>(Threads),
        write::<story::create_front::CreateFront>(Threads),
        write::<story::link_thread_to_front::LinkThreadToFront>(Threads),
        write::<story::advance_front::AdvanceFront>(Threads),
        write::<story::set_scene::SetScene>(World),
        write::<story::advance_time::AdvanceTime>(World),
        write::<story::record_event::RecordEvent>(World),
        write::<story::start_session::StartSession>(World),
        write::<story::end_session::EndSession>(World),
        write::<story::start_project::StartProject>(World),
        write::<story::work_on_project::WorkOnProject>(World),
        write::<story::spend_time_with::SpendTimeWith>(World),
        write::<story::record_fact::RecordFact>(Knowledge),
        write::<story::learn::Learn>(Knowledge),
        write::<story::reveal::Reveal>(Knowledge),
        read::<reads::knows::Knows>(Knowledge),
        read::<reads::who_knows::WhoKnows>(Knowledge),
        read::<reads::check_reply::CheckReply>(Knowledge),
        read::<context::prep::Prep>(Knowledge),
        read::<reads::secrets::Secrets>(Knowledge),
        read::<history::log::Log>(History),
        read::<history::why::Why>(History),
        read::<history::diff::Diff>(History),
        write::<history::undo::Undo>(History).in_role(Role::Reversal),
        write::<history::redo::Redo>(History).in_role(Role::Reversal),
        Entry::new::<apply::Apply>(apply::SPEC, History).in_role(Role::Batch),
        read::<review::Review>(History).for_each("sync", review::decided),
        write::<approve::Approve>(History).for_each("all", approve::all),
        write::<reject::Reject>(History).for_each("all", reject::all),
        read::<history::tidy::Tidy>(History).writing::<history::tidy::Tidy>("apply"),
        read::<CheckCampaign>(Files).writing::<CheckCampaign>("fix").reporting(),
        write::<crate::exchange::import::Import>(Files),
    ]
};

/// The tool of this name, spelt with `_` or `-`.
pub fn find(name: &str) -> Result<&'static Entry> {
    ENTRIES.iter().find(|entry| crate::note::fields::same_key(entry.spec.name, name.trim())).ok_or_else(
        || {
            let name = crate::note::plain::shortened(name, 60);
            let nearest = ENTRIES
                .iter()
                .map(|entry| entry.spec.name)
                .min_by_key(|known| strsim::osa_distance(known, &name))
                .unwrap_or_default();
            Error::new(Code::UnknownTool, format!("no tool is named `{name}`"))
                .with_hint(format!("did you mean `{nearest}`? `tools` lists them"))
        },
    )
}

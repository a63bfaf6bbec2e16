//! The one list of commands.

use super::history::{apply, approve, reject, review};
use crate::commands::files::check::command::CheckCampaign;
use crate::commands::files::exchange::import::Import;
use crate::commands::history::apply::Apply;
use crate::commands::history::approve::Approve;
use crate::commands::history::diff::Diff;
use crate::commands::history::log::Log;
use crate::commands::history::redo::Redo;
use crate::commands::history::reject::Reject;
use crate::commands::history::review::Review;
use crate::commands::history::tidy::Tidy;
use crate::commands::history::undo::Undo;
use crate::commands::history::why::Why;
use crate::commands::knowledge::check_reply::CheckReply;
use crate::commands::knowledge::knows::Knows;
use crate::commands::knowledge::learn::Learn;
use crate::commands::knowledge::prep::Prep;
use crate::commands::knowledge::record_fact::RecordFact;
use crate::commands::knowledge::reveal::Reveal;
use crate::commands::knowledge::secrets::Secrets;
use crate::commands::knowledge::who_knows::WhoKnows;
use crate::commands::look::context::GetContext;
use crate::commands::look::get_npc_relationships::GetNpcRelationships;
use crate::commands::look::list::List;
use crate::commands::look::prompt::Prompt;
use crate::commands::look::resolve_name::ResolveName;
use crate::commands::look::search::Search;
use crate::commands::look::show::Show;
use crate::commands::look::status::Status;
use crate::commands::look::tools::ListTools;
use crate::commands::people::add_mark::AddMark;
use crate::commands::people::adjust_resource::AdjustResource;
use crate::commands::people::create_entity::CreateEntity;
use crate::commands::people::link_entities::LinkEntities;
use crate::commands::people::merge_entity::MergeEntity;
use crate::commands::people::move_item::MoveItem;
use crate::commands::people::promote_companion::PromoteCompanion;
use crate::commands::people::rename_entity::RenameEntity;
use crate::commands::people::retire_pc::RetirePc;
use crate::commands::people::update_entity::UpdateEntity;
use crate::commands::people::update_pc::UpdatePc;
use crate::commands::people::update_relationship::UpdateRelationship;
use crate::commands::threads::add_thread::AddThread;
use crate::commands::threads::advance_clock::AdvanceClock;
use crate::commands::threads::advance_front::AdvanceFront;
use crate::commands::threads::create_front::CreateFront;
use crate::commands::threads::link_thread_to_front::LinkThreadToFront;
use crate::commands::threads::resolve_thread::ResolveThread;
use crate::commands::threads::set_clock::SetClock;
use crate::commands::threads::update_thread::UpdateThread;
use crate::commands::world::advance_time::AdvanceTime;
use crate::commands::world::end_session::EndSession;
use crate::commands::world::record_event::RecordEvent;
use crate::commands::world::set_scene::SetScene;
use crate::commands::world::spend_time_with::SpendTimeWith;
use crate::commands::world::start_project::StartProject;
use crate::commands::world::start_session::StartSession;
use crate::commands::world::work_on_project::WorkOnProject;
use crate::engine::command::call::Call;
use crate::engine::command::{CommandDefinition, Group, Role};
use crate::error::{Code, Error, Result};
use serde_json::Value;

pub static COMMANDS: &[CommandDefinition] = {
    use Group::*;
    &[
        CommandDefinition::read::<GetContext>(Look),
        CommandDefinition::read::<Status>(Look),
        CommandDefinition::read::<Search>(Look),
        CommandDefinition::read::<Show>(Look),
        CommandDefinition::read::<List>(Look),
        CommandDefinition::read::<ResolveName>(Look),
        CommandDefinition::read::<GetNpcRelationships>(Look),
        CommandDefinition::read::<ListTools>(Look),
        CommandDefinition::read::<Prompt>(Look),
        CommandDefinition::write::<CreateEntity>(People),
        CommandDefinition::write::<UpdateEntity>(People),
        CommandDefinition::write::<RenameEntity>(People),
        CommandDefinition::write::<MergeEntity>(People),
        CommandDefinition::write::<UpdatePc>(People),
        CommandDefinition::write::<AdjustResource>(People).buffering_appends(),
        CommandDefinition::write::<MoveItem>(People),
        CommandDefinition::write::<UpdateRelationship>(People).buffering_appends(),
        CommandDefinition::write::<LinkEntities>(People),
        CommandDefinition::write::<PromoteCompanion>(People),
        CommandDefinition::write::<AddMark>(People),
        CommandDefinition::write::<RetirePc>(People),
        CommandDefinition::write::<AddThread>(Threads).buffering_appends(),
        CommandDefinition::write::<UpdateThread>(Threads),
        CommandDefinition::write::<ResolveThread>(Threads),
        CommandDefinition::write::<SetClock>(Threads),
        CommandDefinition::write::<AdvanceClock>(Threads).buffering_appends(),
        CommandDefinition::write::<CreateFront>(Threads),
        CommandDefinition::write::<LinkThreadToFront>(Threads),
        CommandDefinition::write::<AdvanceFront>(Threads),
        CommandDefinition::write::<SetScene>(World),
        CommandDefinition::write::<AdvanceTime>(World).buffering_appends(),
        CommandDefinition::write::<RecordEvent>(World).buffering_appends(),
        CommandDefinition::write::<StartSession>(World),
        CommandDefinition::write::<EndSession>(World),
        CommandDefinition::write::<StartProject>(World),
        CommandDefinition::write::<WorkOnProject>(World).buffering_appends(),
        CommandDefinition::write::<SpendTimeWith>(World),
        CommandDefinition::write::<RecordFact>(Knowledge).buffering_appends(),
        CommandDefinition::write::<Learn>(Knowledge),
        CommandDefinition::write::<Reveal>(Knowledge),
        CommandDefinition::read::<Knows>(Knowledge),
        CommandDefinition::read::<WhoKnows>(Knowledge),
        CommandDefinition::read::<CheckReply>(Knowledge),
        CommandDefinition::read::<Prep>(Knowledge),
        CommandDefinition::read::<Secrets>(Knowledge),
        CommandDefinition::read::<Log>(History),
        CommandDefinition::read::<Why>(History),
        CommandDefinition::read::<Diff>(History),
        CommandDefinition::write::<Undo>(History).with_role(Role::Reversal),
        CommandDefinition::write::<Redo>(History).with_role(Role::Reversal),
        CommandDefinition::batch::<Apply>(apply::SPEC, History, apply::unpack),
        CommandDefinition::read::<Review>(History).expanding("sync", review::decided),
        CommandDefinition::write::<Approve>(History).expanding("all", approve::all),
        CommandDefinition::write::<Reject>(History).expanding("all", reject::all),
        CommandDefinition::read::<Tidy>(History).writing_with::<Tidy>("apply"),
        CommandDefinition::read::<CheckCampaign>(Files)
            .writing_with::<CheckCampaign>("fix")
            .reporting_problems(),
        CommandDefinition::write::<Import>(Files),
    ]
};

/// The tool of this name, spelt with `_` or `-`.
pub fn find(name: &str) -> Result<&'static CommandDefinition> {
    COMMANDS.iter().find(|entry| crate::markdown::fields::same_key(entry.spec.name, name.trim())).ok_or_else(
        || {
            let name = crate::markdown::plain::shortened(name, 60);
            let nearest = COMMANDS
                .iter()
                .map(|entry| entry.spec.name)
                .min_by_key(|known| strsim::osa_distance(known, &name))
                .unwrap_or_default();
            Error::new(Code::UnknownTool, format!("no tool is named `{name}`"))
                .with_hint(format!("did you mean `{nearest}`? `tools` lists them"))
        },
    )
}

/// Looks a command up by name, and checks the arguments against its schema.
pub fn parse_call(name: &str, args: &Value) -> Result<Call> {
    Call::new(find(name)?, args)
}

//! The review rule for changes that show a character more of the notes than the story has told them.

use super::case::{Case, ChangedNote};
use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::engine::visibility::name_reveals_information;
use crate::markdown::fields::Lookup;
use crate::model::session::Role;
use crate::model::{Kind, Property};

pub fn widens_a_characters_view(case: &Case<'_>, notes: &[ChangedNote]) -> bool {
    notes.iter().filter(|note| !note.after.secret).any(|ChangedNote { before, after }| {
        let Some(before) = before else { return is_read_whole_by_all(after) };
        let gains = |test: fn(&Record) -> bool| test(after) && !test(before);
        gains(is_read_whole_by_all)
            || gains(is_party_member)
            || gains(|note| note.kind == Kind::Fact && note.flag(Property::Common))
            || (is_log(case.after, after) && !is_log(case.before, before))
            || stops_being_a_draft(case, before, after)
            || opens_a_thread(case, before, after)
            || joins_those_who_know_a_thread(case, before, after)
    })
}

fn is_read_whole_by_all(note: &Record) -> bool {
    note.flag(Property::Pinned) && !name_reveals_information(note.kind)
}

/// The party reads the session notes, the timeline, and the threads that have no `known_by`.
fn is_party_member(note: &Record) -> bool {
    note.kind == Kind::Pc || (note.kind == Kind::Npc && note.flag(Property::Companion))
}

/// True for a note that the party reads whole.
fn is_log(campaign: &Campaign, note: &Record) -> bool {
    let label = campaign.row(&note.path).and_then(|row| row.session.as_ref());
    (note.kind == Kind::Session && label.is_none_or(|label| label.role != Role::Prep))
        || campaign.special_note("timeline").is_some_and(|row| row.path == note.path)
}

/// A session that is simply played stops being a plan too, so only a change to the note's markers counts.
fn stops_being_a_draft(case: &Case<'_>, before: &Record, after: &Record) -> bool {
    let is_unplayed = |campaign: &Campaign, note: &Record| {
        campaign.row(&note.path).is_some_and(|row| campaign.narrator().is_unplayed(row))
    };
    let markers = [Property::Draft, Property::Status, Property::Tags, Property::Type];
    (before.path != after.path || markers.iter().any(|marker| before.value(*marker) != after.value(*marker)))
        && is_unplayed(case.before, before)
        && !is_unplayed(case.after, after)
}

/// True if a thread or a project becomes known to someone new, or another note becomes a thread.
fn opens_a_thread(case: &Case<'_>, before: &Record, after: &Record) -> bool {
    let (old, new) = (case.before.gm(), case.after.gm());
    let properties: &[Property] = match after.kind {
        Kind::Project => &[Property::Owner],
        kind if !kind.is_thread() => return false,
        _ if !before.kind.is_thread() => return true,
        // Changing who owes whom is ordinary play, unless the GM has used `known_by` to limit who knows of
        // the thread.
        _ if before.list(Property::KnownBy).is_empty() => &[Property::KnownBy],
        _ => &[Property::KnownBy, Property::OwedBy, Property::OwedTo],
    };
    if after.kind.is_thread()
        && new.threads().is_known_to_party(after)
        && !old.threads().is_known_to_party(before)
    {
        return true;
    }
    let party = old.people().party();
    let mut named = properties.iter().flat_map(|property| new.referenced_by_property(after, *property));
    // Someone who has only just been renamed is not in the old view, and learns nothing.
    named.any(|who| {
        old.record(&who.path).is_some_and(|who| match after.kind {
            Kind::Project => !old.refers(before, Property::Owner, &who),
            _ => !old.threads().is_known_to(before, &who, party.contains(&who)),
        })
    })
}

/// True if someone joins a faction that a thread's `known_by` names, by a change to either's note.
fn joins_those_who_know_a_thread(case: &Case<'_>, before: &Record, after: &Record) -> bool {
    let (old, new) = (case.before.gm(), case.after.gm());
    let people = match after.kind {
        Kind::Faction => new.referenced_by_property(after, Property::Members),
        kind if kind.is_person() && before.fields != after.fields => {
            new.record(&after.path).into_iter().collect()
        }
        _ => return false,
    };
    people.iter().any(|who| {
        let Some(old_who) = old.record(&who.path) else { return false };
        let old_factions = old.people().factions_of(&old_who);
        let mut joined = new.people().factions_of(who);
        joined.retain(|faction| !old_factions.contains(faction) && old.row(&faction.path).is_some());
        joined.iter().any(|faction| {
            let threads = new.referrers(faction, Kind::THREADS);
            threads.iter().any(|thread| new.refers(thread, Property::KnownBy, faction))
        })
    })
}

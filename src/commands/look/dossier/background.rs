//! The parts of a dossier that come from notes other than the logs.

use super::{KnownAbout, OpenMatter};
use crate::engine::record::Record;
use crate::engine::story::mentions::Subject;
use crate::engine::story::threads::Thread;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::shortened;
use crate::markdown::readable::{self, Block, BlockKind};
use crate::markdown::secret;
use crate::markdown::words::name_key;
use crate::model::fact::{self, Truth};
use crate::model::session::sections::is_placeholder;
use crate::model::wording::OwnSection;
use crate::model::{Kind, Property};

const MAX_LINE_CHARS: usize = 240;
/// Short opening lines, such as "Title: Townmaster", are joined until they are this long.
const MIN_OPENING_BYTES: usize = 90;
const MAX_TIES: usize = 5;

/// Who the subject is: their role, how their note describes them, and their ties.
pub fn about(view: &View<'_>, note: &Record) -> Vec<String> {
    let description =
        note.text(Property::Description).map_or_else(|| opening(view, note), |text| readable::line(&text));
    let role = note.role().map(|role| readable::line(&role)).filter(|role| !description.contains(role));
    let lines = [role.unwrap_or_default(), description, regard_for_party(view, note), ties(view, note)];
    lines.iter().filter(|line| !line.is_empty()).map(|line| shortened(line, MAX_LINE_CHARS)).collect()
}

/// The first prose of a note, outside its Chronicle and its `What … Knows` sections. Secrets are left out
/// even for the GM, who may read this line aloud.
fn opening(view: &View<'_>, note: &Record) -> String {
    let secrets = secret::spans(&note.body, note.outline(), &view.settings().secrets);
    let blocks =
        readable::blocks(&secret::remove_spans(&note.body, secrets.into_iter().map(|secret| secret.span)));
    let is_aside = |heading: &Block| {
        OwnSection::Chronicle.has_title(&heading.text) || fact::name_in_knows_heading(&heading.text).is_some()
    };
    let is_prose = |&index: &usize| {
        !matches!(
            blocks[index].kind,
            BlockKind::Heading { .. } | BlockKind::TableRow | BlockKind::Task { .. }
        ) && !repeats_name(&blocks[index].text, &note.name)
            && !note.is_web_link(&blocks[index])
            && !is_placeholder(&blocks[index].text)
            && !readable::headings_above(&blocks, index).any(|heading| is_aside(&blocks[heading]))
    };
    let mut pieces: Vec<&str> = Vec::new();
    for index in (0..blocks.len()).filter(is_prose) {
        if pieces.iter().map(|piece| piece.len()).sum::<usize>() >= MIN_OPENING_BYTES {
            break;
        }
        pieces.push(&blocks[index].text);
    }
    readable::join(pieces)
}

/// True for a line such as "Full Name: Holya".
fn repeats_name(line: &str, name: &str) -> bool {
    let value = line.split_once(": ").map_or(line, |(_, value)| value);
    name_key(name).starts_with(&name_key(value))
}

fn regard_for_party(view: &View<'_>, note: &Record) -> String {
    let mut relationships = view.people().relationships(note);
    relationships.retain(|(other, _)| other.kind == Kind::Pc);
    let phrases: Vec<String> = relationships
        .iter()
        .map(|(other, relationship)| format!("{}: {}", other.name, relationship.tier))
        .collect();
    if phrases.is_empty() { String::new() } else { format!("Toward {}", phrases.join("; toward ")) }
}

fn ties(view: &View<'_>, note: &Record) -> String {
    let connections = view.people().connections(note).into_iter().take(MAX_TIES);
    let phrases: Vec<String> = connections
        .map(|tie| {
            let secret = if tie.secret { ", secret" } else { "" };
            let (from, to) = if tie.incoming { (&tie.name, &note.name) } else { (&note.name, &tie.name) };
            format!("{from} → {to} ({}{secret})", tie.kind)
        })
        .collect();
    if phrases.is_empty() { String::new() } else { format!("Ties: {}", phrases.join("; ")) }
}

/// What is due comes first, then promises, then other threads, then loose ends.
pub fn open_matters(view: &View<'_>, subject: &Subject) -> Vec<OpenMatter> {
    let concerns_subject = |thread: &Record| {
        let is_involved = subject
            .note
            .as_ref()
            .is_some_and(|note| **note == *thread || view.threads().involves(thread, note));
        let properties = [Property::Description, Property::Involves, Property::OwedBy, Property::OwedTo];
        let mut texts = properties.into_iter().flat_map(|key| thread.texts(key)).chain(thread.opening());
        is_involved || texts.any(|text| view.mentions().is_named_in(subject, &text))
    };
    let records = view.records_of(Kind::THREADS, |row| !row.status.is_closed()).into_iter();
    let mut threads: Vec<Thread> = records
        .filter(|thread| concerns_subject(thread))
        .map(|thread| view.threads().thread(thread))
        .collect();
    threads.sort_by_key(|thread| (!thread.is_due(), !thread.record.is_promise(), thread.priority));
    let mut matters: Vec<OpenMatter> = threads.iter().map(|thread| open_thread(view, thread)).collect();

    let loose_ends = view.sessions().loose_ends().into_iter();
    matters.extend(loose_ends.filter(|end| view.mentions().is_named_in(subject, &end.text)).map(|end| {
        OpenMatter {
            name: end.session.map_or_else(|| end.path.to_string(), |number| format!("Session {number}")),
            text: shortened(&end.text, MAX_LINE_CHARS),
            path: end.path,
            terms: Vec::new(),
        }
    }));
    matters
}

fn open_thread(view: &View<'_>, thread: &Thread) -> OpenMatter {
    let record = &thread.record;
    let terms = [
        view.describe().debt(record),
        thread.clock.map(|clock| format!("clock {clock}")),
        thread.deadline.map(|deadline| format!("due {}", deadline.describe(view.now()))),
        record.secret.then(|| "secret".to_owned()),
    ];
    OpenMatter {
        name: record.name.clone(),
        path: record.source_path.clone(),
        text: shortened(&readable::line(&record.description().unwrap_or_default()), MAX_LINE_CHARS),
        terms: terms.into_iter().flatten().collect(),
    }
}

/// The facts about a subject that the party holds, the latest first, and then their note's `What … Knows` points.
pub fn known_about(view: &View<'_>, subject: &Subject) -> Vec<KnownAbout> {
    let knowledge = view.knowledge();
    let mut known: Vec<(Option<i64>, KnownAbout)> = Vec::new();
    let mut add = |day: Option<i64>, note: &Record, text: &str, holder: String| {
        let text = shortened(&readable::line(text), MAX_LINE_CHARS);
        if let Some((_, same)) = known.iter_mut().find(|(_, other)| other.text == text) {
            return same.holders.push(holder);
        }
        let is_false = note.kind == Kind::Fact && knowledge.truth_of(note) == Some(Truth::False);
        known.push((
            day,
            KnownAbout { text, holders: vec![holder], is_false, path: note.source_path.clone() },
        ));
    };
    for member in view.people().protagonists() {
        for (fact, holding) in knowledge.facts_held_by(&member) {
            let is_about =
                subject.note.as_ref().is_some_and(|note| view.refers(&fact, Property::About, note));
            if is_about || view.mentions().is_named_in(subject, &fact.statement()) {
                add(holding.day, &fact, &fact.statement(), format!("{} {}", member.name, holding.stance));
            }
        }
        let Some(note) = &subject.note else { continue };
        for point in knowledge.noted_in(note, &member) {
            add(None, note, &point, format!("{} knows", member.name));
        }
    }
    known.sort_by_key(|(day, _)| std::cmp::Reverse(*day));
    known.into_iter().map(|(_, known)| known).collect()
}

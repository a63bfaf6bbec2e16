//! What a note is called, what type it has and whether it is secret, from its path and text alone.
//!
//! Everything but secrecy is read from the public part, so that editing a secret changes none of it.

use std::borrow::Cow;
use std::ops::Range;

use super::settings::{ancestors, last_part};
use super::{Kind, Settings, Status};
use crate::markdown::fields::Lookup;
use crate::markdown::outline::{Outline, covers};
use crate::markdown::secret::{self, SecretSpan};
use crate::markdown::{Note, link, plain, prose, words};

/// Properties in which vaults keep a note's type. Their words count only if the settings list them.
pub const CATEGORY_KEYS: [&str; 11] = [
    "categories",
    "category",
    "fileclass",
    "note_type",
    "notetype",
    "noteicon",
    "tipo",
    "typ",
    "тип",
    "类型",
    "種類",
];

pub const STATUS_KEYS: [&str; 9] =
    ["status", "estado", "statut", "stato", "статус", "状态", "狀態", "状態", "상태"];

/// Why a whole note is secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    Folder,
    Symlink,
    Property(&'static str),
}

#[derive(Debug)]
pub struct Identity {
    pub name: String,
    pub kind: Kind,
    pub status: Status,
    pub hidden: Option<Hidden>,
    pub aliases: Vec<String>,
    pub triggers: Vec<String>,
    pub tags: Vec<String>,
    /// The secret parts of the body.
    pub secrets: Vec<SecretSpan>,
}

pub fn stem(path: &str) -> &str {
    let file = last_part(path);
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

/// The file's stem, or its folder's name for a folder note.
pub fn id(path: &str) -> &str {
    let stem = stem(path);
    let stands_for_folder = ["index", "_index", "readme"].iter().any(|name| stem.eq_ignore_ascii_case(name));
    ancestors(path).next().filter(|_| stands_for_folder).map_or(stem, last_part)
}

/// Whether a note's name says that it plans a session, and does not record one.
pub fn is_prep(kind: Kind, id: &str) -> bool {
    const PLANNING: [&str; 8] = [
        "prep",
        "plan",
        "planning",
        "preparation",
        "vorbereitung",
        "preparacion",
        "preparacao",
        "подготовка",
    ];
    let said = words::words(id);
    let is_session = kind == Kind::Session || said.iter().any(|word| word == "session");
    is_session
        && said.iter().enumerate().any(|(at, word)| {
            // "The Duke's Plan" may be what a session was about.
            PLANNING.contains(&word.as_str())
                && (word != "plan"
                    || id.contains("- Plan")
                    || said[..at].last().is_none_or(|last| last.parse::<u32>().is_ok()))
        })
}

/// A property's text without the comments in it.
pub fn uncommented(text: &str) -> Cow<'_, str> {
    if !text.contains("%%") && !text.contains("<!--") {
        return text.into();
    }
    secret::without(text, Outline::read(text).comments).trim().to_owned().into()
}

impl Identity {
    pub fn of(path: &str, note: &Note, settings: &Settings, links_to_secret: bool) -> Self {
        let secrets = secret::spans(note.body(), note.outline(), &settings.secrets);
        let spans: Vec<Range<usize>> = secrets.iter().map(|secret| secret.span.clone()).collect();
        let tags = ["tags", "tag"].iter().flat_map(|key| note.fields().words(key));
        let tags: Vec<String> = tags.chain(prose::tags(note, &spans).map(str::to_owned)).collect();
        let hidden = (settings.in_secret_folder(path).then_some(Hidden::Folder))
            .or(links_to_secret.then_some(Hidden::Symlink))
            .or_else(|| secret::secret_marker(note, &spans).map(Hidden::Property))
            .or_else(|| {
                tags.iter().any(|tag| settings.is_secret_tag(tag)).then_some(Hidden::Property("tags"))
            });
        let public = |key: &str, read: fn(&crate::markdown::Fields, &str) -> Vec<String>| -> Vec<String> {
            let all =
                if settings.secrets.is_secret_property(key) { Vec::new() } else { read(note.fields(), key) };
            let shown = all.iter().map(|text| plain::one_line(&link::unlinked(&uncommented(text))));
            shown.filter(|text| !text.is_empty()).collect()
        };
        let named = ["name", "title"]
            .iter()
            .find_map(|key| public(key, |fields, key| fields.texts(key)).into_iter().next());
        let flagged = |keys: [&str; 2]| {
            keys.iter().any(|key| note.fields().flag(key) && !settings.secrets.is_secret_property(key))
        };
        let of_keys = |keys: &[&str]| -> Vec<String> {
            keys.iter()
                .filter(|key| note.fields().raw(key).is_some())
                .flat_map(|key| public(key, |fields, key| fields.words(key)))
                .collect()
        };
        let kind = kind_of(
            path,
            &[public("type", |fields, key| fields.texts(key)), tags.clone()].concat(),
            &of_keys(&CATEGORY_KEYS),
            settings,
        );
        let status = match STATUS_KEYS.iter().find(|key| note.fields().value(key).is_some()) {
            Some(key) => public(key, |fields, key| fields.texts(key))
                .first()
                .and_then(|word| settings.status_of_word(word)),
            None => status_in_text(note, &spans, &tags, kind, settings),
        };
        Self {
            name: (named.filter(|name| !name.contains("{{") && !name.contains("<%")))
                .or_else(|| opening_heading(note, &spans).filter(|_| words::is_slug(id(path))))
                .unwrap_or_else(|| plain::one_line(id(path))),
            kind,
            status: match status {
                _ if flagged(["deceased", "dead"]) => Status::Deceased,
                _ if flagged(["complete", "completed"]) => Status::Resolved,
                status => status.unwrap_or(Status::Active),
            },
            hidden,
            aliases: ["aliases", "alias"]
                .iter()
                .flat_map(|key| public(key, |fields, key| fields.words(key)))
                .collect(),
            triggers: public("triggers", |fields, key| fields.words(key)),
            tags,
            secrets,
        }
    }

    /// The body as a narrator may read it, before its links are considered.
    pub fn public_body(&self, note: &Note) -> String {
        let body = secret::without(note.body(), self.secrets.iter().map(|secret| secret.span.clone()));
        crate::model::chronicle::without_empty(body)
    }
}

fn opening_heading(note: &Note, hidden: &[Range<usize>]) -> Option<String> {
    let headings = note.outline().headings.iter();
    let mut titles = headings.filter(|heading| heading.level == 1 && !covers(hidden, heading.span.start));
    let first = titles.next().filter(|_| titles.next().is_none())?;
    let above = hidden.iter().filter(|span| span.end <= first.span.start).cloned();
    let opens = secret::without(&note.body()[..first.span.start], above).trim().is_empty();
    let title = plain::one_line(&link::unlinked(&first.title));
    (opens && !title.is_empty()).then_some(title)
}

/// `words` are the note's `type` and its tags.
fn kind_of(path: &str, words: &[String], categories: &[String], settings: &Settings) -> Kind {
    let meant = || words.iter().filter_map(|word| Some((word, settings.kind_of_word(word)?)));
    let by_category = || categories.iter().find_map(|word| Some((word, settings.kind_listed(word)?)));
    let placed = || settings.kind_of_file(path).unwrap_or_else(|| kind_of_place(path, settings));
    match meant().next().or_else(by_category) {
        None => placed(),
        // "Player Characters" is a list of them, whatever its tag says.
        Some((_, kind))
            if kind != Kind::Scene
                && id(path).ends_with(['s', 'S'])
                && Kind::from_word(id(path)) == Some(kind) =>
        {
            Kind::Index
        }
        // A word such as `character` means an NPC only where nothing says that this one is played.
        Some((word, Kind::Npc))
            if !words::name_key(word).contains("npc")
                && (meant().any(|(_, kind)| kind == Kind::Pc) || placed() == Kind::Pc) =>
        {
            Kind::Pc
        }
        Some((_, kind)) => kind,
    }
}

/// For a note with no such property: Dataview's `Status:: Dead`, or a tag such as `#dead` or `#quest/completed`.
fn status_in_text(
    note: &Note,
    hidden: &[Range<usize>],
    tags: &[String],
    kind: Kind,
    settings: &Settings,
) -> Option<Status> {
    let body = note.body();
    let inline = memchr::memmem::find_iter(body.as_bytes(), "::")
        .take(100)
        .filter(|at| !covers(hidden, *at))
        .find_map(|at| {
            let key = words::name_key(&body[crate::markdown::line_start(body, at)..at]);
            let value = body[at + 2..crate::markdown::line_end(body, at)].split(['%', '<']).next()?;
            settings
                .status_of_word(value)
                .filter(|_| STATUS_KEYS.iter().any(|own| words::name_key(own) == key))
        });
    let ends = |status: &Status| {
        if kind.is_person() { status.is_gone() } else { kind.is_thread() && status.is_closed() }
    };
    inline.or_else(|| tags.iter().filter_map(|tag| settings.status_of_word(last_part(tag))).find(ends))
}

fn kind_of_place(path: &str, settings: &Settings) -> Kind {
    let found = ancestors(path).find_map(|folder| Some((folder, settings.kind_of_folder(folder)?)));
    match found {
        // The folder's own note lists its people or places; it is not one of them.
        Some((folder, _)) if words::name_key(last_part(folder)) == words::name_key(id(path)) => Kind::Index,
        Some((_, kind)) => kind,
        None => Kind::Note,
    }
}

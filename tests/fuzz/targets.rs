//! What must hold of each parser for any bytes at all. libFuzzer and the test suite both run these.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use palimpsest::internals::{
    ChatRequest, is_in_code_or_comment, merge_texts, own_fields, public_body, read_chat, read_note,
    set_and_revert, set_field_and_revert,
};
use palimpsest::llm::chat::brief::{BriefReport, ChatBrief};
use palimpsest::llm::chat::matching::{Chats, Hints};
use palimpsest::llm::chat::placement;
use palimpsest::{Audience, Moment, Options, Vault};
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// The flag asks for a whole campaign on disk too, which takes a hundred times as long as the parser alone.
pub type Target = fn(&[u8], bool);

pub const ALL: [(&str, Target); 10] = [
    ("note", note),
    ("edit", edit),
    ("summary", summary),
    ("ledger", ledger),
    ("import", import),
    ("field", field),
    ("secret", secret),
    ("transcript", transcript),
    ("merge", merge),
    ("request", request),
];

const NOTE: &str = "canon/npcs/ana.md";
const ANA: &[u8] = b"---\ngold: 15\nrole: cook\n---\n# Ana\n\nKin of [[bo]].\n";

struct Campaign {
    home: tempfile::TempDir,
    gm: Vault,
}

impl Campaign {
    fn with_files(files: &[(&str, &[u8])]) -> Self {
        // In memory where the system has such a folder, since every write is synced.
        let home = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        let root = home.path().join("campaign");
        for (path, bytes) in files.iter().chain(&[("canon/pcs/bo.md", &b"# Bo\n"[..])]) {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), bytes).unwrap();
        }
        let options = Options::default().seed(1).clock(|| Moment::parse("2026-03-16T19:30:00Z").unwrap());
        Self { gm: Vault::open_with(root, options).unwrap().with_audience(Audience::Gm), home }
    }

    /// Returns every file in and around the campaign, except the ledger and those in `.palimpsest/`.
    fn files(&self) -> BTreeMap<String, String> {
        fn add(folder: &Path, files: &mut BTreeMap<String, String>) {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                match fs::read(&path) {
                    Ok(bytes) => {
                        files.insert(path.display().to_string(), bytes.escape_ascii().to_string());
                    }
                    Err(_) if path.ends_with(".palimpsest") || path.ends_with("_gm/ledger") => {}
                    Err(_) => add(&path, files),
                }
            }
        }
        let mut files = BTreeMap::new();
        add(self.home.path(), &mut files);
        files
    }

    fn read(&self, tool: &str, args: Value) {
        for audience in [Audience::Gm, Audience::Narrator] {
            let text = self.gm.with_audience(audience).call(tool, args.clone()).map(|reply| reply.text);
            assert!(!text.unwrap_or_default().contains('\u{1b}'));
        }
    }

    /// A write is refused and changes nothing, or is made, passes `check`, and is undone to the byte.
    fn write(&self, tool: &str, args: Value, check: impl FnOnce()) {
        let before = self.files();
        if self.gm.call(tool, args).is_ok_and(|receipt| receipt.json["status"] == "applied") {
            check();
            self.gm.call("undo", json!({})).unwrap();
        }
        assert_eq!(self.files(), before);
    }
}

fn note(bytes: &[u8], on_disk: bool) {
    let text = String::from_utf8_lossy(bytes);
    // The text of a comment at the start of a note never changes what is shown, whatever follows it.
    let [one, other] = ["one", "another"].map(|secret| read_note(&format!("%% {secret} %%\n\n{text}")));
    assert_eq!(one, other);
    if read_note(&text).is_some() && !on_disk {
        return;
    }
    let campaign = Campaign::with_files(&[(NOTE, bytes)]);
    for (tool, args) in [
        ("show", json!({"name": NOTE})),
        ("check", json!({})),
        ("secrets", json!({})),
        ("context", json!({"message": "Ana"})),
    ] {
        campaign.read(tool, args);
    }
}

/// The first line is a value to write, and the rest is the note.
fn edit(bytes: &[u8], on_disk: bool) {
    let (value, note) =
        bytes.split_at(bytes.iter().position(|byte| *byte == b'\n').map_or(0, |newline| newline + 1));
    let value_text = String::from_utf8_lossy(value.trim_ascii_end());
    let (text, value) =
        (String::from_utf8_lossy(note), serde_json::from_str(&value_text).unwrap_or(json!(value_text)));
    for (edited, reverted) in [Some(value.clone()), None]
        .into_iter()
        .filter_map(|value| set_and_revert(&text, value_text.len(), value))
    {
        assert_eq!(reverted.as_deref(), Some(&*text), "by way of {edited:?}");
    }
    if !on_disk {
        return;
    }
    let campaign = Campaign::with_files(&[(NOTE, note)]);
    let fields = || campaign.gm.get_entity(NOTE).map(|note| note.frontmatter).unwrap_or_default();
    let old = fields();
    let key = old.keys().nth(value_text.len() % (old.len() + 1)).map_or("role", String::as_str);
    let assert_others_unchanged = || {
        let is_other = |other_key: &&String| {
            !other_key.eq_ignore_ascii_case(key)
                && other_key.starts_with("x_")
                && !key.contains('.')
                && key.is_ascii()
        };
        let new = fields();
        assert!(
            new.is_empty()
                || old
                    .iter()
                    .filter(|(other_key, _)| is_other(other_key))
                    .all(|(other_key, value)| new.get(other_key) == Some(value))
        );
    };
    for args in [
        json!({"set": {key: value}}),
        json!({"add": {key: value}}),
        json!({"unset": [key]}),
        json!({"section": "Role", "append": value_text}),
    ] {
        let mut args = args;
        args["name"] = NOTE.into();
        campaign.write("update_entity", args, assert_others_unchanged);
    }
    campaign.write("update_relationship", json!({"npc": NOTE, "delta": 1, "reason": value_text}), || {});
}

fn summary(bytes: &[u8], on_disk: bool) {
    let blocks = read_note(&String::from_utf8_lossy(bytes)).unwrap().1;
    assert!(blocks.iter().all(|note| set_and_revert(note, 0, Some(json!("x"))).is_some()), "{blocks:?}");
    if !on_disk {
        return;
    }
    let campaign = Campaign::with_files(&[("canon/open-threads.md", bytes)]);
    campaign.read("status", json!({}));
    campaign.write("add_thread", json!({"name": "New", "description": "Bo waits."}), || {});
    for thread in campaign.gm.list_entities(Some("thread")).unwrap().iter().take(2) {
        campaign.write(
            "update_thread",
            json!({"thread": thread.id, "priority": "low", "next_step": "Go"}),
            || {},
        );
        campaign.write("resolve_thread", json!({"thread": thread.id, "reason": "Done"}), || {});
    }
}

/// A ledger comes with a shared vault. Whatever it says, nothing is written outside the campaign.
fn ledger(bytes: &[u8], on_disk: bool) {
    if !on_disk
        && bytes
            .trim_ascii()
            .split(|byte| *byte == b'\n')
            .any(|line| serde_json::from_slice::<Value>(line).is_err())
    {
        return;
    }
    let campaign = Campaign::with_files(&[(NOTE, ANA), ("_gm/ledger/session-001.jsonl", bytes)]);
    for (tool, args) in [
        ("log", json!({})),
        ("why", json!({"name": "ana"})),
        ("diff", json!({"session": 1})),
        ("check", json!({})),
        ("tidy", json!({})),
    ] {
        campaign.read(tool, args);
    }
    for tool in ["undo", "undo", "redo"] {
        drop(campaign.gm.call(tool, json!({})));
    }
    drop(
        campaign
            .gm
            .call("adjust_resource", json!({"who": "ana", "resource": "gold", "delta": 1, "reason": "Tip"})),
    );
    assert_eq!(fs::read_dir(campaign.home.path()).unwrap().count(), 1);
}

fn import(bytes: &[u8], _: bool) {
    let Ok(data) = palimpsest::cli::read_card(bytes.to_vec()) else { return };
    let campaign = Campaign::with_files(&[(NOTE, ANA)]);
    campaign.write("import", json!({"data": data}), || {
        assert_eq!(campaign.gm.call("import", json!({"data": data})).unwrap().json["status"], "unchanged");
        let report = campaign.gm.call("check", json!({})).unwrap().text;
        assert!(
            !report.contains("error[broken-frontmatter]") && !report.contains("error[conflict-markers]"),
            "{report}"
        );
    });
}

/// The texts between lines of `@@`. One that the input lacks is empty.
fn parts<const COUNT: usize>(bytes: &[u8]) -> [String; COUNT] {
    let text = String::from_utf8_lossy(bytes);
    let mut parts = text.splitn(COUNT, "@@\n");
    std::array::from_fn(|_| parts.next().unwrap_or_default().to_owned())
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

/// A value, and then a note. Setting a field in the text changes no other, reads back, and is undone to the byte.
fn field(bytes: &[u8], on_disk: bool) {
    let [value, note] = parts(bytes);
    let (value, before) = (value.trim(), own_fields(&note));
    let Some((key, _)) = before.get(value.len() % before.len().max(1)) else { return };
    // Other marks could open a secret, and these keys' words are translated.
    let is_plain = value.chars().all(|c| c.is_alphanumeric() || " ,.'|·*_)]".contains(c))
        && !["status", "priority", "disposition", "inventory"].contains(&key.as_str());
    if let Some((edited, reverted)) = set_field_and_revert(&note, key, value) {
        assert_eq!(reverted.as_deref(), Some(&*note), "by way of {edited:?}");
        if is_plain && !value.is_empty() {
            let (same, others): (Vec<_>, Vec<_>) =
                own_fields(&edited).into_iter().partition(|(other_key, _)| other_key == key);
            let mut old_others = before.iter().filter(|(other_key, _)| other_key != key);
            assert!(old_others.all(|field| others.contains(field)), "{key} in {edited:?}");
            let is_old_or_new = |field: &(String, String)| {
                let new = letters(&field.1).to_lowercase();
                before.contains(field)
                    || new.starts_with(&letters(value).to_lowercase())
                    // Yes and no are written in the note's own word.
                    || value.parse::<bool>().is_ok()
            };
            assert!(!same.is_empty() && same.iter().all(is_old_or_new), "{key} in {edited:?}");
        }
    }
    if on_disk {
        let campaign = Campaign::with_files(&[(NOTE, note.as_bytes())]);
        campaign.write("update_entity", json!({"name": NOTE, "set": {key: value}}), || {});
    }
}

const CANARY: &str = "Zqxjcanary";

/// What opens a secret, what closes it, and the characters that could end it sooner.
const SECRET_MARKS: [(&str, &str, &str); 20] = [
    ("%% ", " %%", "%"),
    ("<!-- ", " -->", ">"),
    ("<!-- gm-only -->\n", "\n<!-- /gm-only -->", "%<"),
    ("## Secrets\n", "\n", "#"),
    ("<h2>GM Notes</h2>\n", "\n", "#<"),
    ("--- GM ONLY ---\n", "\n", "dD"),
    ("> [!secret]\n> a", "\n", "\n"),
    ("**Secret:** ", "\n", "\n"),
    ("- Secret: a", "\n", "\n"),
    ("gm_motive:: ", "\n", "\n"),
    ("She nods (GM note: ", ")", ")"),
    ("[secret:: ", "]", "]"),
    ("She is ||", "||", "|\n%<"),
    ("She is >!", "!<", "<\n%"),
    ("<div class=\"secret\">", "</div>", "/"),
    ("<details><summary>Spoilers</summary>", "</details>", "/"),
    ("[spoiler]a", "[/spoiler]", "/"),
    (":::gm\n", "\n:::", ":"),
    ("```ad-secret\n", "\n```", "`"),
    ("| Name | Secret |\n|---|---|\n| Ana | ", " |", "|\n"),
];

/// The text before a secret, inside it and after it. Whatever they are, the narrator cannot read its last word.
fn secret(bytes: &[u8], on_disk: bool) {
    let [before, inside, after] = parts(bytes);
    if [&before, &inside, &after].iter().any(|text| text.to_lowercase().contains(&CANARY.to_lowercase())) {
        return;
    }
    let before = format!("# Ana\n\n{before}\n\n");
    for (index, (opener, closer, endings)) in SECRET_MARKS.into_iter().enumerate() {
        let is_chosen = index == bytes.len() % SECRET_MARKS.len();
        if !is_chosen && !on_disk {
            continue;
        }
        let inside = inside.replace(|c| endings.contains(c), "");
        let note = format!("{before}{opener}{inside} {CANARY}{closer}\n{after}");
        if is_in_code_or_comment(&note, before.len()) && !is_own_fence(opener, &before) {
            continue;
        }
        assert!(!public_body(&note).contains(CANARY), "{note:?}");
        if on_disk && is_chosen {
            let campaign = Campaign::with_files(&[(NOTE, note.as_bytes())]);
            for (tool, args) in [("show", json!({"name": NOTE})), ("context", json!({"message": "Ana"}))] {
                let reply = campaign.gm.with_audience(Audience::Narrator).call(tool, args);
                let text = reply.map(|reply| format!("{}{}", reply.text, reply.json)).unwrap_or_default();
                assert!(!text.contains(CANARY), "{tool} of {note:?}");
            }
        }
    }
}

/// An Admonition block is itself code, unless it may lie in another block or a comment.
fn is_own_fence(opener: &str, before: &str) -> bool {
    opener.starts_with('`') && !before.contains(['`', '~', '%', '<'])
}

/// The input is a chat file, and its lines are also what is said in a chat of each format.
fn transcript(bytes: &[u8], on_disk: bool) {
    let text = String::from_utf8_lossy(bytes);
    let lines: Vec<&str> = text.lines().filter(|line| !letters(line).is_empty()).collect();
    let formats: [(&str, fn(&str) -> String); 3] = [
        ("", |line| format!("Kit: {line} .\n")),
        ("WEBVTT\n\n", |line| {
            let escaped = line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            format!("00:01.000 --> 00:02.000\n<v Kit>{escaped}\n\n")
        }),
        ("", |line| {
            let swipes = [CANARY, line];
            format!(
                "{}\n",
                json!({"name": "Kit", "is_user": true, "mes": "", "swipes": swipes, "swipe_id": 1})
            )
        }),
    ];
    for (head, format) in formats {
        let file: String = lines.iter().map(|line| format(line)).collect();
        let messages = read_chat(&format!("{head}{file}")).unwrap_or_default();
        assert!(messages.iter().all(|(speaker, _)| speaker == "Kit"), "{file:?}");
        assert_eq!(messages.iter().map(|(_, words)| letters(words)).collect::<String>(), letters(&text));
    }

    let Ok(messages) = read_chat(&text) else { return };
    if !on_disk {
        return;
    }
    let (campaign, args) = (Campaign::with_files(&[]), json!({"data": {"chat_log": text}}));
    campaign.write("import", args.clone(), || {
        let sessions = campaign.gm.list_entities(Some("session")).unwrap();
        let root = campaign.home.path().join("campaign");
        let read = |path: String| letters(&public_body(&fs::read_to_string(root.join(path)).unwrap()));
        let public: String = sessions.iter().map(|session| read(session.path.to_string())).collect();
        for (speaker, words) in &messages {
            assert!(public.contains(&letters(&format!("{speaker}{words}"))), "{words:?} in {public:?}");
        }
        assert_eq!(campaign.gm.call("import", args).unwrap().json["status"], "unchanged");
    });
}

/// The base, our version and theirs. A side's changes stand if the other made none, and no new word is lost.
fn merge(bytes: &[u8], _: bool) {
    fn words(text: &str) -> impl Iterator<Item = String> {
        text.split(|c: char| !c.is_ascii_alphabetic()).map(str::to_lowercase)
    }
    let [base, ours, theirs] = parts(bytes);
    let path = [NOTE, "canon/open-threads.md", "canon/timeline.md"][bytes.len() % 3];
    for (one, other) in [(&ours, &base), (&base, &ours), (&ours, &ours)] {
        assert_eq!(merge_texts(path, &base, one, other), (ours.clone(), false), "{path}");
    }
    let (old, merged) = (base.to_lowercase(), merge_texts(path, &base, &ours, &theirs).0.to_lowercase());
    for word in words(&ours).chain(words(&theirs)) {
        assert!(old.contains(&word) || merged.contains(&word), "{word:?} in {path}: {merged:?}");
    }
}

/// Each line is a request of one client. What the model gets differs only by the brief and the commands.
fn request(bytes: &[u8], _: bool) {
    const PARTS: [&str; 2] = ["\u{e000}", "\u{e001}"];
    let [stable, changing] = PARTS.map(str::to_owned);
    let report = BriefReport { tokens: 2, called_up: Vec::new(), character: None, fallback: None };
    let (brief, mut chats) = (ChatBrief { stable, changing, report }, Chats::new(1));
    for body in String::from_utf8_lossy(bytes).lines() {
        let Ok(request) = ChatRequest::parse(body) else { continue };
        let Ok(messages) = request.messages() else { continue };
        let meaning = chats.interpret(&messages, request.is_stream(), &Hints::default());
        chats.served(meaning.request, &["She nods.".to_owned()]);
        let relayed = request.rewritten(placement::place(&messages, &meaning, Some(&brief)), Some("mistral"));

        let (mut sent, mut received) = (fields_as_written(body), fields_as_written(&relayed));
        assert_eq!(received.remove("model"), Some("\"mistral\""));
        let new_messages = received.remove("messages").unwrap();
        sent.retain(|key, _| key != "model" && key != "messages");
        assert_eq!(sent, received);

        let old_messages = json!(messages).to_string();
        if PARTS.iter().any(|part| old_messages.contains(part)) {
            continue;
        }
        assert!(PARTS.iter().all(|part| new_messages.matches(part).count() <= 1), "{relayed}");
        if meaning.strip.is_empty() && meaning.rewrite.is_empty() && !old_messages.contains("{{") {
            let without_brief = |mut message: Value| {
                let remove = |text: &str| {
                    let forms = PARTS.map(|part| [format!("{part}\n\n"), format!("\n\n{part}"), part.into()]);
                    forms.concat().iter().fold(text.to_owned(), |text, form| text.replace(form, ""))
                };
                let content = match message["content"].take() {
                    Value::Array(mut parts) => {
                        parts.retain(|part| !PARTS.contains(&part["text"].as_str().unwrap_or("").trim()));
                        for text in parts.iter_mut().filter_map(|part| part.get_mut("text")) {
                            *text = text.as_str().map_or(text.clone(), |words| remove(words).into());
                        }
                        parts.into()
                    }
                    Value::String(text) => remove(&text).into(),
                    Value::Null => "".into(),
                    other => other,
                };
                message["content"] = content;
                message
            };
            let new: Vec<Value> = serde_json::from_str(new_messages).unwrap();
            assert!(
                new.into_iter().map(without_brief).eq(messages.into_iter().map(without_brief)),
                "{relayed}"
            );
        }
    }
}

fn fields_as_written(body: &str) -> BTreeMap<String, &str> {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(body).unwrap();
    fields.into_iter().map(|(key, value)| (key, value.get())).collect()
}

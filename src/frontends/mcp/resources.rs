//! Serves notes as MCP resources, each as the server's audience may see it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::markdown::yaml_writer;
use crate::vault::listing::ListedNote;
use crate::{Code, Error, Result, Vault};

const URI_PREFIX: &str = "palimpsest:///";
const MIME_TYPE: &str = "text/markdown";
const PAGE_SIZE: usize = 200;
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.');

/// One page of the answer to `resources/list`.
///
/// The cursor is the last path of the previous page, so a note that is added between pages shifts nothing.
pub fn list(vault: &Vault, cursor: Option<&str>) -> Result<Value> {
    // One extra note shows whether there is another page.
    let notes = vault.notes_after(cursor, PAGE_SIZE + 1)?;
    let next_cursor = if notes.len() > PAGE_SIZE { Some(&notes[PAGE_SIZE - 1].path) } else { None };
    let resources: Vec<Value> = notes.iter().take(PAGE_SIZE).map(describe).collect();
    Ok(json!({"resources": resources, "nextCursor": next_cursor}))
}

fn describe(note: &ListedNote) -> Value {
    let uri = format!("{URI_PREFIX}{}", utf8_percent_encode(&note.path, ESCAPED_IN_URI));
    json!({"uri": uri, "name": note.id, "title": note.name, "description": note.kind, "mimeType": MIME_TYPE})
}

/// The answer to `resources/templates/list`.
pub fn templates() -> Value {
    let template = json!({
        "uriTemplate": format!("{URI_PREFIX}{{+name}}"),
        "name": "note",
        "description": "A note, by its path, id or name",
        "mimeType": MIME_TYPE,
    });
    json!({"resourceTemplates": [template]})
}

/// The answer to `resources/read`: the note's visible properties and text, as Markdown.
pub fn read(vault: &Vault, uri: &str) -> Result<Value> {
    let encoded_name = uri.strip_prefix(URI_PREFIX).ok_or_else(|| {
        Error::new(Code::UnknownName, "that is not the URI of a note")
            .with_hint(format!("one starts with {URI_PREFIX}"))
    })?;
    let note = vault.get_entity(&percent_decode_str(encoded_name).decode_utf8_lossy())?;
    let frontmatter =
        if note.frontmatter.is_empty() { String::new() } else { yaml_writer::frontmatter(&note.frontmatter) };
    Ok(json!({"contents": [{"uri": uri, "mimeType": MIME_TYPE, "text": frontmatter + &note.content}]}))
}

//! Notes as resources, each as the server's audience may see it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::error::{Code, Error, Result};
use crate::markdown::yaml_writer;
use crate::vault::Vault;

const ROOT: &str = "palimpsest:///";
const MARKDOWN: &str = "text/markdown";
const PAGE: usize = 200;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.');

/// One page. A cursor is the last path of the page before, so a note added meanwhile shifts nothing.
pub fn list(vault: &Vault, cursor: Option<&str>) -> Result<Value> {
    vault.with_view(|view| {
        let mut rows: Vec<_> = view.rows().filter(|row| cursor.is_none_or(|last| *row.path > *last)).collect();
        rows.sort_by_key(|row| &row.path);
        let described = rows.iter().take(PAGE).map(|row| {
            let uri = format!("{ROOT}{}", utf8_percent_encode(&row.path, ESCAPED));
            json!({"uri": uri, "name": row.id(), "title": row.name(), "description": row.kind, "mimeType": MARKDOWN})
        });
        let next = (rows.len() > PAGE).then(|| &rows[PAGE - 1].path);
        Ok(json!({"resources": described.collect::<Vec<_>>(), "nextCursor": next}))
    })
}

pub fn templates() -> Value {
    let note = json!({
        "uriTemplate": format!("{ROOT}{{+name}}"),
        "name": "note",
        "description": "A note, by its path, id or name",
        "mimeType": MARKDOWN,
    });
    json!({"resourceTemplates": [note]})
}

pub fn read(vault: &Vault, uri: &str) -> Result<Value> {
    let name = uri.strip_prefix(ROOT).ok_or_else(|| {
        Error::new(Code::UnknownName, "that is not the URI of a note")
            .with_hint(format!("one starts with {ROOT}"))
    })?;
    let note = vault.get_entity(&percent_decode_str(name).decode_utf8_lossy())?;
    let properties =
        if note.frontmatter.is_empty() { String::new() } else { yaml_writer::frontmatter(&note.frontmatter) };
    Ok(json!({"contents": [{"uri": uri, "mimeType": MARKDOWN, "text": properties + &note.content}]}))
}

//! The JSON in a file to import, which may be a picture with a character card inside it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::Value;

use super::input;
use crate::error::{Code, Error, Result};

const MOST_MEBIBYTES: u64 = 64;
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

pub fn read(file: &str) -> Result<Value> {
    let bytes = input::bytes(Some(file).filter(|file| *file != "-"), "data", MOST_MEBIBYTES)?;
    read_card(bytes).map_err(|error| error.in_file(file))
}

pub fn read_card(bytes: Vec<u8>) -> Result<Value> {
    let refuse = |message: String| {
        Error::new(Code::InvalidValue, message)
            .with_hint("export it again, as JSON or PNG; sites that resize a picture strip its card")
    };
    let bytes = match bytes.strip_prefix(PNG) {
        Some(chunks) => {
            let text = ["ccv3", "chara"].iter().find_map(|keyword| text_chunk(chunks, keyword));
            let text = text.ok_or_else(|| refuse("the picture holds no character card".to_owned()))?;
            let bare: Vec<u8> =
                text.iter().copied().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=').collect();
            STANDARD_NO_PAD.decode(bare).map_err(|_| refuse("the picture's card is damaged".to_owned()))?
        }
        None if bytes.starts_with(b"PK") => {
            return Err(refuse("this is a zip or CHARX file; import the card.json in it".to_owned()));
        }
        None => bytes,
    };
    let text = input::text(bytes);
    crate::markdown::json::ensure_modest(&text)?;
    match serde_json::from_str(&text).map_err(|cause| {
        refuse(format!("the file is not JSON: {cause}"))
            .at_line(cause.line())
            .with_hint("mend that line, or export it again")
    })? {
        entries @ Value::Array(_) => Ok(serde_json::json!({"entries": entries})),
        data @ Value::Object(_) => Ok(data),
        _ => Err(refuse("this is neither a lorebook nor a character card".to_owned())),
    }
}

/// A chunk is its length, its type, its data and a checksum. The picture itself need not be sound.
fn text_chunk<'a>(mut chunks: &'a [u8], keyword: &str) -> Option<&'a [u8]> {
    loop {
        let (length, rest) = chunks.split_first_chunk::<4>()?;
        let (kind, rest) = rest.split_first_chunk::<4>()?;
        let (data, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        let named = data
            .split_at_checked(keyword.len())
            .filter(|(own, _)| kind == b"tEXt" && own.eq_ignore_ascii_case(keyword.as_bytes()));
        if let Some(text) = named.and_then(|(_, text)| text.strip_prefix(b"\0")) {
            return Some(text);
        }
        chunks = rest.get(4..)?;
    }
}

//! Reads the file given to `import`: JSON, or a PNG picture with a character card inside it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use img_parts::Bytes;
use img_parts::png::PngChunk;
use serde_json::{Value, json};

use super::input;
use crate::markdown::json::ensure_within_value_limit;
use crate::{Code, Error, Result};

const FILE_LIMIT_MIB: u64 = 64;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const ZIP_SIGNATURE: &[u8] = b"PK";
/// The keywords of the text chunks that hold a card, newest format first.
const CARD_KEYWORDS: [&str; 2] = ["ccv3", "chara"];

/// The lorebook or card in `file`, or on standard input if that is `-`.
pub fn read_file(file: &str) -> Result<Value> {
    let source = if file == "-" { None } else { Some(file) };
    let bytes = input::read_bytes(source, "data", FILE_LIMIT_MIB)?;
    if let Some(chat) = super::chat_file::read(&bytes) {
        return Ok(chat);
    }
    read_card(bytes).map_err(|error| error.in_file(file))
}

/// The lorebook or card in a file's bytes, as a JSON object. A bare list is taken for a lorebook's entries.
pub fn read_card(mut bytes: Vec<u8>) -> Result<Value> {
    if bytes.starts_with(PNG_SIGNATURE) {
        bytes = json_in_png(&Bytes::from(bytes).slice(PNG_SIGNATURE.len()..))?;
    } else if bytes.starts_with(ZIP_SIGNATURE) {
        return Err(invalid_file("this is a zip or CHARX file; import the card.json in it"));
    }
    let text = input::decode_text(bytes);
    ensure_within_value_limit(&text)?;
    let value = serde_json::from_str(&text).map_err(|cause| {
        invalid_file(format!("the file is not JSON: {cause}"))
            .at_line(cause.line())
            .with_hint("mend that line, or export it again")
    })?;
    match value {
        Value::Array(entries) => Ok(json!({"entries": entries})),
        Value::Object(_) => Ok(value),
        _ => Err(invalid_file("this is neither a lorebook nor a character card")),
    }
}

/// `chunks` is the PNG file after its signature. A card is JSON in base64, in a text chunk.
fn json_in_png(chunks: &Bytes) -> Result<Vec<u8>> {
    let mut base64 = CARD_KEYWORDS
        .iter()
        .find_map(|keyword| find_text_chunk(chunks.clone(), keyword))
        .ok_or_else(|| invalid_file("the picture holds no character card"))?;
    base64.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
    STANDARD_NO_PAD.decode(base64).map_err(|_| invalid_file("the picture's card is damaged"))
}

/// The text of the first `tEXt` chunk with this keyword. Other chunks may be damaged or missing, since the
/// picture itself is never used.
fn find_text_chunk(mut chunks: Bytes, keyword: &str) -> Option<Vec<u8>> {
    let prefix = format!("{keyword}\0");
    loop {
        let chunk = match PngChunk::from_bytes(&mut chunks) {
            Ok(chunk) => chunk,
            Err(img_parts::Error::BadCRC) => continue,
            Err(_) => return None,
        };
        if &chunk.kind() == b"tEXt"
            && let Some((start, text)) = chunk.contents().split_at_checked(prefix.len())
            && start.eq_ignore_ascii_case(prefix.as_bytes())
        {
            return Some(text.to_vec());
        }
    }
}

fn invalid_file(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidValue, message)
        .with_hint("export it again, as JSON or PNG; sites that resize a picture strip its card")
}

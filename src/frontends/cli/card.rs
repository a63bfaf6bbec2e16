//! Reads the file given to `import`: JSON, or a PNG picture or CHARX archive with the JSON inside it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use img_parts::Bytes;
use img_parts::png::PngChunk;
use miniz_oxide::inflate::{self, DecompressError, TINFLStatus};
use rawzip::{CompressionMethod, ZipArchive};
use serde_json::{Value, json};

use super::input;
use crate::markdown::json::ensure_within_value_limit;
use crate::{Code, Error, Result};

const FILE_LIMIT_MIB: u64 = 64;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const ZIP_SIGNATURE: &[u8] = b"PK";
/// Risu can put a JPEG picture in front of a CHARX archive.
const JPEG_SIGNATURE: &[u8] = b"\xff\xd8\xff";
const UNPACKED_LIMIT_BYTES: usize = 32 << 20;
/// The keywords of the text chunks that hold a card, newest format first; and then a NovelAI lorebook's.
const CARD_KEYWORDS: [&str; 3] = ["ccv3", "chara", "naidata"];
const CARD_IN_CHARX: &[u8] = b"card.json";
const NO_CARD_IN_PICTURE: &str = "the picture holds no character card";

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
        bytes = json_in_charx(&bytes, "the CHARX or zip file is damaged")?;
    } else if bytes.starts_with(JPEG_SIGNATURE) {
        bytes = json_in_charx(&bytes, NO_CARD_IN_PICTURE)?;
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
    let (kind, contents) = CARD_KEYWORDS
        .iter()
        .find_map(|keyword| find_text_chunk(chunks.clone(), keyword))
        .ok_or_else(|| invalid_file(NO_CARD_IN_PICTURE))?;
    let mut text = match (&kind, &contents[..]) {
        (b"tEXt", text) => text.to_vec(),
        (b"zTXt", [_method, packed @ ..]) => inflate_zlib(packed)?,
        (b"iTXt", [is_packed, _method, rest @ ..]) => {
            // A language and a translated keyword come before the text.
            let text = rest.splitn(3, |byte| *byte == 0).nth(2).ok_or_else(damaged_card)?;
            if *is_packed == 0 { text.to_vec() } else { inflate_zlib(text)? }
        }
        _ => return Err(damaged_card()),
    };
    if text.starts_with(b"{") {
        return Ok(text);
    }
    text.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
    STANDARD_NO_PAD.decode(text).map_err(|_| damaged_card())
}

/// The kind of the first text chunk with this keyword, and what follows the keyword. Other chunks may be
/// damaged or missing, since the picture itself is never used.
fn find_text_chunk(mut chunks: Bytes, keyword: &str) -> Option<([u8; 4], Bytes)> {
    let prefix = format!("{keyword}\0");
    loop {
        let chunk = match PngChunk::from_bytes(&mut chunks) {
            Ok(chunk) => chunk,
            Err(img_parts::Error::BadCRC) => continue,
            Err(_) => return None,
        };
        if matches!(&chunk.kind(), b"tEXt" | b"zTXt" | b"iTXt")
            && chunk
                .contents()
                .get(..prefix.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
        {
            return Some((chunk.kind(), chunk.contents().slice(prefix.len()..)));
        }
    }
}

/// Unpacks `card.json`, and nothing else.
fn json_in_charx(bytes: &[u8], if_no_archive: &str) -> Result<Vec<u8>> {
    let archive = ZipArchive::from_slice(bytes).map_err(|_| invalid_file(if_no_archive))?;
    let mut files = archive.entries();
    while let Some(file) = files.next_entry().map_err(|_| damaged_card())? {
        if file.file_path().as_bytes() != CARD_IN_CHARX {
            continue;
        }
        let stored = archive.get_entry(file.wayfinder()).map_err(|_| damaged_card())?.data();
        let method = file.compression_method();
        if file.flags().is_encrypted()
            || ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&method)
        {
            return Err(invalid_file("the archive has a password, or an unusual compression")
                .with_hint("unpack it, and import the card.json in it"));
        }
        let json = if method == CompressionMethod::STORE {
            stored.to_vec()
        } else {
            inflate::decompress_to_vec_with_limit(stored, UNPACKED_LIMIT_BYTES).map_err(cannot_unpack)?
        };
        return if crc32fast::hash(&json) == file.crc32() { Ok(json) } else { Err(damaged_card()) };
    }
    Err(invalid_file("this zip file is no CHARX card: it has no card.json at its top")
        .with_hint("unpack it, and import each card or lorebook in it"))
}

fn inflate_zlib(packed: &[u8]) -> Result<Vec<u8>> {
    inflate::decompress_to_vec_zlib_with_limit(packed, UNPACKED_LIMIT_BYTES).map_err(cannot_unpack)
}

fn cannot_unpack(cause: DecompressError) -> Error {
    if cause.status != TINFLStatus::HasMoreOutput {
        return damaged_card();
    }
    let message = format!("the card unpacks to more than the limit of {} MiB", UNPACKED_LIMIT_BYTES >> 20);
    Error::new(Code::TooLarge, message).with_hint("export it without its pictures, or split its lorebook")
}

fn damaged_card() -> Error {
    invalid_file("the card in this file is damaged")
}

fn invalid_file(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidValue, message)
        .with_hint("export it again, as JSON, PNG or CHARX; sites that resize a picture strip its card")
}

//! Tells whether the file given to `import` is a chat or a transcript.

use serde_json::Value;

use super::input;
use crate::command::Import;

const UTF16_MARKS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];
/// How many bytes are checked for a zero. A picture or an archive has one near its start.
const SAMPLE_BYTES: usize = 256;

/// The `data` for `import`, or `None` if the file is something else.
pub fn read(bytes: &[u8]) -> Option<Value> {
    let is_utf16 = UTF16_MARKS.iter().any(|mark| bytes.starts_with(mark));
    if !is_utf16 && bytes.iter().take(SAMPLE_BYTES).any(|byte| *byte == 0) {
        return None;
    }
    Import::data_of_chat(input::decode_text(bytes.to_vec()))
}

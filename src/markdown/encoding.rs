//! Turns a file's bytes into text. encoding_rs decodes, and chardetng guesses legacy encodings.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// A file's text.
pub struct Decoded {
    pub text: String,
    /// `None` if `text` has exactly the file's bytes. Otherwise this describes the file's encoding
    /// for a message, and the file must not be written back.
    pub foreign_encoding: Option<&'static str>,
}

/// Valid UTF-8 is kept without a copy, byte order mark included. UTF-16 needs a byte order mark.
pub fn decode(bytes: Vec<u8>) -> Decoded {
    // A file with a NUL at its start is not readable text. It may pass as UTF-8, but its
    // secret headings would not be recognised, so none of it is shown.
    if bytes.iter().take(2).any(|&byte| byte == 0) {
        let description = "binary data or UTF-16 with no byte order mark, which shows as empty";
        return Decoded { text: String::new(), foreign_encoding: Some(description) };
    }
    match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\n') && text.contains('\r') => Decoded {
            text: text.replace('\r', "\n"),
            foreign_encoding: Some("text with carriage returns for line ends"),
        },
        Ok(text) => Decoded { text, foreign_encoding: None },
        Err(error) => decode_other_encoding(error.as_bytes()),
    }
}

fn decode_other_encoding(bytes: &[u8]) -> Decoded {
    let encoding = Encoding::for_bom(bytes).map_or_else(|| guess_encoding(bytes), |(encoding, _)| encoding);
    let (text, _had_errors) = encoding.decode_with_bom_removal(bytes);
    let is_utf16 = encoding == UTF_16LE || encoding == UTF_16BE;
    let description = if is_utf16 { "UTF-16" } else { "Windows-1252 or another legacy encoding" };
    Decoded { text: text.into_owned(), foreign_encoding: Some(description) }
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    // chardetng rules UTF-8 out for one stray byte. Decoded as anything else, a secret heading such as
    // "Секреты" would be garbled, and the text under it shown.
    let intact: usize =
        bytes.utf8_chunks().map(|chunk| chunk.valid().chars().filter(|c| !c.is_ascii()).count()).sum();
    if intact >= bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Fed as an unfinished stream, so that UTF-8 which was cut off inside a character is still UTF-8.
    detector.feed(bytes, false);
    detector.guess(None, Utf8Detection::Allow)
}

//! Bytes to text, for files as editors really save them.

/// A file's text, and the name of its encoding unless that is UTF-8.
pub struct Decoded {
    pub text: String,
    pub foreign: Option<&'static str>,
}

pub fn decode(bytes: Vec<u8>) -> Decoded {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
        Decoded { text: String::from_utf16_lossy(&units), foreign: Some("UTF-16") }
    };
    match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => utf16(&bytes, u16::from_le_bytes),
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => utf16(&bytes, u16::from_be_bytes),
        _ => match String::from_utf8(bytes) {
            Ok(text) if text.contains('\r') && !text.contains('\n') => Decoded {
                text: text.replace('\r', "\n"),
                foreign: Some("text with carriage returns for line ends"),
            },
            Ok(text) => Decoded { text, foreign: None },
            Err(error) => Decoded {
                text: mixed(error.as_bytes()),
                foreign: Some("Windows-1252 or another legacy encoding"),
            },
        },
    }
}

/// Keeps what is valid UTF-8, and reads each other byte as Windows-1252.
fn mixed(bytes: &[u8]) -> String {
    const HIGH: &str = "€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(
            chunk.invalid().iter().map(|&byte| {
                HIGH.chars().nth(usize::from(byte).wrapping_sub(0x80)).unwrap_or(char::from(byte))
            }),
        );
    }
    text
}

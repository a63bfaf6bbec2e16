//! The key that clients must send: `PALIMPSEST_SERVE_KEY`, or one that is made once and kept.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use tempfile::NamedTempFile;

use crate::frontends::cli::environment::variable;
use crate::frontends::cli::input::decode_text;
use crate::{Code, Error, Result};

const RANDOM_BYTES: usize = 24;
const OWN_KEY_HINT: &str = "set PALIMPSEST_SERVE_KEY to a key of your own";

pub struct ServeKey {
    pub text: String,
    /// Where it is kept. `None` if it came from the environment.
    pub file: Option<PathBuf>,
}

impl ServeKey {
    pub fn find_or_make(campaign: &Path) -> Result<Self> {
        if let Some(value) = variable("SERVE_KEY") {
            let text = as_key(&value.to_string_lossy()).ok_or_else(|| {
                Error::new(Code::Usage, "PALIMPSEST_SERVE_KEY cannot be sent in a header")
                    .with_hint("a key is one word of ASCII letters, digits and punctuation")
            })?;
            return Ok(Self { text, file: None });
        }
        let folder = key_folder(campaign)?;
        let file = folder.join("key");
        let bytes = read_or_make(&folder, &file)
            .map_err(|cause| Error::io("keep the key in", file.display(), &cause).with_hint(OWN_KEY_HINT))?;
        let text = as_key(&decode_text(bytes)).ok_or_else(|| {
            Error::new(Code::InvalidValue, format!("{} does not hold a key", file.display()))
                .with_hint("delete it, and a new key is made")
        })?;
        Ok(Self { text, file: Some(file) })
    }
}

fn as_key(text: &str) -> Option<String> {
    let key = text.trim();
    (!key.is_empty() && key.chars().all(|c| c.is_ascii_graphic())).then(|| key.to_owned())
}

/// A folder for this user on this machine. The key cannot go in the campaign (which is shared), the settings
/// folder (which is synced) or the cache (which is cleared).
fn key_folder(campaign: &Path) -> Result<PathBuf> {
    let is_outside_campaign = |folder: &PathBuf| {
        let existing = folder.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
        existing.is_some_and(|existing| !existing.starts_with(campaign))
    };
    let base =
        dirs::state_dir().or_else(dirs::data_local_dir).filter(is_outside_campaign).ok_or_else(|| {
            Error::new(Code::Io, "you have no folder outside the campaign in which to keep a key")
                .with_hint(OWN_KEY_HINT)
        })?;
    Ok(base.join("palimpsest").join("serve"))
}

fn read_or_make(folder: &Path, file: &Path) -> io::Result<Vec<u8>> {
    if !file.exists() {
        fs::create_dir_all(folder)?;
        // Some people keep their home folder in git.
        fs::write(folder.join(".gitignore"), "*\n")?;
        let mut random = [0; RANDOM_BYTES];
        getrandom::fill(&mut random).map_err(|cause| io::Error::other(cause.to_string()))?;
        // Only its owner can read a temporary file, so the key is never exposed while it is written.
        let mut draft = NamedTempFile::new_in(folder)?;
        writeln!(draft, "pal-{}", BASE64_URL_SAFE_NO_PAD.encode(random))?;
        draft.as_file().sync_all()?;
        // Another server may have made a key meanwhile. If so, that key is used.
        if let Err(failure) = draft.persist_noclobber(file)
            && !file.exists()
        {
            return Err(failure.error);
        }
    }
    #[cfg(unix)]
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    fs::read(file)
}

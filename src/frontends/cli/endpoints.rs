//! Reads the chat endpoints from flags and the environment.
//!
//! They are never read from a vault. Vaults get shared, and one could send the user's key to any URL.

use std::time::Duration;

use clap::{Arg, ArgMatches, value_parser};

use super::environment::variable;
use crate::llm::endpoint::Endpoint;
use crate::{Code, Error, Result};

const DEFAULT_TIMEOUT_SECONDS: u64 = 120;

/// The flags that `turn`, `play`, `serve` and `doctor` share.
pub fn arguments() -> [Arg; 8] {
    let option = |name: &'static str, value_name: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value_name).help(help).global(true)
    };
    [
        option("url", "URL", "The address of an OpenAI-compatible model server; or set PALIMPSEST_URL"),
        option("model", "NAME", "The model to ask; or set PALIMPSEST_MODEL"),
        option(
            "key",
            "KEY",
            "The server's API key; or set PALIMPSEST_KEY, which other users of the computer cannot see",
        ),
        option(
            "reader-url",
            "URL",
            "Another server for the state reader, which works out what a turn changed; or set PALIMPSEST_READER_URL",
        ),
        option("reader-model", "NAME", "Another model for the state reader; or set PALIMPSEST_READER_MODEL"),
        option("reader-key", "KEY", "The API key of the state reader's server; or set PALIMPSEST_READER_KEY"),
        option(
            "reader-effort",
            "LEVEL",
            "How hard the reader thinks, such as none or low; or set PALIMPSEST_READER_EFFORT",
        ),
        option("timeout", "SECONDS", "How long to wait for a silent model (120)")
            .value_parser(value_parser!(u64).range(1..=86_400)),
    ]
}

/// The endpoint of the model that tells the story.
pub fn narrator(matches: &ArgMatches) -> Result<Endpoint> {
    let url = setting(matches, "url").ok_or_else(no_endpoint_error)?;
    Endpoint::new(&url, setting(matches, "model"), setting(matches, "key"), timeout(matches))
}

/// The endpoint of the model that reads the state. Each `--reader-*` setting falls back to the narrator's,
/// except that the narrator's key is never sent to another URL.
pub fn reader(matches: &ArgMatches) -> Result<Endpoint> {
    let narrator_url = setting(matches, "url");
    let narrator_key = setting(matches, "key");
    let url = setting(matches, "reader-url").or(narrator_url.clone()).ok_or_else(no_endpoint_error)?;
    let model = setting(matches, "reader-model").or_else(|| setting(matches, "model"));
    let mut key = setting(matches, "reader-key");
    if key.is_none() && narrator_url.as_ref() == Some(&url) {
        key.clone_from(&narrator_key);
    }
    let mut endpoint = Endpoint::new(&url, model, key, timeout(matches))?.also_redacting(narrator_key);
    endpoint.reasoning_effort = setting(matches, "reader-effort");
    Ok(endpoint)
}

/// True if one of these flags, or its variable, is given.
pub fn is_set(matches: &ArgMatches, flags: &[&str]) -> bool {
    flags.iter().any(|flag| setting(matches, flag).is_some())
}

/// The value of a flag such as `--reader-url`, or else of its variable, `PALIMPSEST_READER_URL`.
fn setting(matches: &ArgMatches, flag: &str) -> Option<String> {
    if let Some(value) = matches.get_one::<String>(flag) {
        return Some(value.clone());
    }
    variable(&flag.to_uppercase().replace('-', "_"))?.into_string().ok()
}

pub fn timeout(matches: &ArgMatches) -> Duration {
    Duration::from_secs(matches.get_one("timeout").copied().unwrap_or(DEFAULT_TIMEOUT_SECONDS))
}

fn no_endpoint_error() -> Error {
    Error::new(Code::NoEndpoint, "no chat endpoint is set").with_hint(
        "say where your model is, with flags or with PALIMPSEST_URL, PALIMPSEST_MODEL and PALIMPSEST_KEY:\n  \
         llama.cpp  --url http://localhost:8080/v1\n  \
         Ollama     --url http://localhost:11434/v1 --model NAME\n  \
         hosted     --url https://HOST/v1 --model NAME --key KEY",
    )
}

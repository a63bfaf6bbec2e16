//! The chat endpoints that flags and the environment name. A vault never does, since vaults get shared.

use std::time::Duration;

use clap::{Arg, ArgMatches, value_parser};

use super::surroundings::variable;
use crate::error::{Code, Error, Result};
use crate::llm::endpoint::Endpoint;

const PATIENCE_SECONDS: u64 = 120;

pub fn arguments() -> [Arg; 7] {
    let text = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help).global(true)
    };
    [
        text("url", "URL", "An OpenAI-compatible endpoint; else PALIMPSEST_URL"),
        text("model", "NAME", "Else PALIMPSEST_MODEL"),
        text("key", "KEY", "Else PALIMPSEST_KEY, which other users of the machine cannot see"),
        text("reader-url", "URL", "Another endpoint for reading the state; else PALIMPSEST_READER_URL"),
        text("reader-model", "NAME", "Else PALIMPSEST_READER_MODEL"),
        text("reader-key", "KEY", "Else PALIMPSEST_READER_KEY"),
        text("timeout", "SECONDS", "The longest silence to wait for (120)")
            .value_parser(value_parser!(u64).range(1..=86_400)),
    ]
}

fn given(matches: &ArgMatches, name: &str) -> Option<String> {
    let from_environment = || variable(&name.to_uppercase().replace('-', "_"))?.into_string().ok();
    matches.get_one::<String>(name).cloned().or_else(from_environment)
}

fn endpoint(
    matches: &ArgMatches,
    url: Option<String>,
    model: Option<String>,
    key: Option<String>,
) -> Result<Endpoint> {
    let url = url.ok_or_else(|| {
        Error::new(Code::NoEndpoint, "no chat endpoint is set").with_hint(
            "pass --url, --model and --key, or set them in the environment:\n  \
             llama.cpp  PALIMPSEST_URL=http://localhost:8080/v1\n  \
             Ollama     PALIMPSEST_URL=http://localhost:11434/v1 PALIMPSEST_MODEL=NAME\n  \
             hosted     PALIMPSEST_URL=https://HOST/v1 PALIMPSEST_MODEL=NAME PALIMPSEST_KEY=KEY",
        )
    })?;
    Endpoint::new(
        &url,
        model,
        key,
        Duration::from_secs(*matches.get_one("timeout").unwrap_or(&PATIENCE_SECONDS)),
    )
}

pub fn narrator(matches: &ArgMatches) -> Result<Endpoint> {
    endpoint(matches, given(matches, "url"), given(matches, "model"), given(matches, "key"))
}

/// The narrator's, but for what is given. The narrator's key is never sent to another URL.
pub fn reader(matches: &ArgMatches) -> Result<Endpoint> {
    let (url, shared) = (given(matches, "reader-url"), given(matches, "url"));
    let is_shared = url.is_none() || url == shared;
    let key = given(matches, "reader-key").or_else(|| given(matches, "key").filter(|_| is_shared));
    let model = given(matches, "reader-model").or_else(|| given(matches, "model"));
    let reader = endpoint(matches, url.or(shared), model, key)?;
    Ok(reader.also_hiding(given(matches, "key")))
}

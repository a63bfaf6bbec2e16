//! A command's flags, files and standard input, as a tool's JSON arguments.

use std::io::{IsTerminal, Read};

use clap::ArgMatches;
use serde_json::Value;

use crate::engine::command::CommandDefinition;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::{Fields, encoding};

const MOST_MEBIBYTES: u64 = 8;

/// Whether an argument that is left out comes from standard input.
pub fn reads_stdin(entry: &CommandDefinition, key: &str) -> bool {
    matches!((entry.spec.name, key), ("apply", "calls") | ("check_reply", "text"))
}

pub fn arguments(entry: &CommandDefinition, matches: &ArgMatches) -> Result<Value> {
    let mut args = Fields::new();
    for (key, schema) in entry.schema()["properties"].as_object().into_iter().flatten() {
        let one = || matches.get_one::<String>(key).filter(|text| !reads_stdin(entry, key) || *text != "-");
        let value = match schema["type"].as_str() {
            _ if entry.spec.file == Some(key) => {
                one().map(|file| crate::frontends::cli::card::read(file)).transpose()?
            }
            _ if key == "calls" => Some(batch(one().map(String::as_str))?),
            Some("boolean") => matches.get_flag(key).then_some(true.into()),
            Some("array" | "object") => matches.get_many::<String>(key).map(|texts| texts.cloned().collect()),
            _ if one().is_none() && reads_stdin(entry, key) => Some(read(None, key)?.into()),
            _ => one().map(|text| text.clone().into()),
        };
        args.extend(value.map(|value| (key.clone(), value)));
    }
    Ok(args.into())
}

pub fn read(file: Option<&str>, argument: &str) -> Result<String> {
    bytes(file, argument, MOST_MEBIBYTES).map(text)
}

pub fn text(bytes: Vec<u8>) -> String {
    encoding::decode(bytes).text.trim_start_matches('\u{feff}').to_owned()
}

pub fn bytes(file: Option<&str>, argument: &str, mebibytes: u64) -> Result<Vec<u8>> {
    let name = file.unwrap_or("standard input");
    let source: Box<dyn Read> = match file {
        Some(path) => Box::new(
            std::fs::File::open(path)
                .map_err(|cause| Error::io("read", name, &cause).with_hint("check the path"))?,
        ),
        None if std::io::stdin().is_terminal() => {
            return Err(Error::new(Code::Usage, format!("`{argument}` is missing"))
                .in_argument(argument)
                .with_hint("give it as an argument, or pipe it in"));
        }
        None => Box::new(std::io::stdin()),
    };
    let mut bytes = Vec::new();
    source
        .take((mebibytes << 20) + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::io("read", name, &cause))?;
    if bytes.len() as u64 > mebibytes << 20 {
        return Err(Error::new(Code::TooLarge, format!("{name} is past the limit of {mebibytes} MiB"))
            .in_argument(argument)
            .with_hint("send it in parts"));
    }
    Ok(bytes)
}

/// A list of calls, an object that holds one under `calls`, or one call to a line.
fn batch(file: Option<&str>) -> Result<Value> {
    let refuse = |message: String, line: usize| {
        let error =
            Error::new(Code::InvalidValue, message).in_file(file.unwrap_or("standard input")).at_line(line);
        error.with_hint(
            r#"a batch looks like [{"tool": "advance_clock", "args": {"thread": "…", "reason": "…"}}]"#,
        )
    };
    let text = read(file, "calls")?;
    crate::markdown::json::ensure_modest(&text)?;
    let values =
        serde_json::Deserializer::from_str(&text).into_iter::<Value>().collect::<Result<Vec<_>, _>>();
    match values.map_err(|cause| refuse(format!("the batch is not JSON: {cause}"), cause.line()))?.as_slice()
    {
        [] => Err(refuse("the batch is empty".to_owned(), 1)),
        [only] => Ok(only
            .value("calls")
            .filter(|_| only.as_object().is_some_and(|keys| keys.len() == 1))
            .unwrap_or(only)
            .clone()),
        several => Ok(several.into()),
    }
}

//! Turns a command's flags, files and standard input into a tool's JSON arguments.

use std::fs::File;
use std::io::{self, IsTerminal, Read};

use clap::ArgMatches;
use serde_json::{Deserializer, Map, Value};

use super::card;
use crate::markdown::encoding;
use crate::markdown::fields::Lookup;
use crate::markdown::json::ensure_within_value_limit;
use crate::vault::tool_info::{AS_OF, Argument, ArgumentType};
use crate::{Code, Error, Result, Tool};

/// The argument of `apply` that holds its calls. On the command line it names a file.
pub const BATCH_ARGUMENT: &str = "calls";
const TEXT_LIMIT_MIB: u64 = 8;
const STDIN_NAME: &str = "standard input";

/// True if the argument is read from standard input when it is left out or given as `-`.
pub fn defaults_to_stdin(tool: Tool, argument_name: &str) -> bool {
    matches!((tool.name(), argument_name), ("apply", BATCH_ARGUMENT) | ("check_reply", "text"))
}

/// A tool's arguments without `as_of`, which on the command line is a global flag.
pub fn own_arguments(tool: Tool) -> Vec<Argument> {
    tool.arguments().into_iter().filter(|argument| argument.name != AS_OF).collect()
}

/// The JSON object to call `tool` with. Numbers stay text, since the library converts them for every caller.
pub fn tool_arguments(tool: Tool, matches: &ArgMatches) -> Result<Value> {
    let mut args = Map::new();
    for argument in own_arguments(tool) {
        if let Some(value) = argument_value(tool, &argument, matches)? {
            args.insert(argument.name, value);
        }
    }
    if let Some(&session) = matches.get_one::<i64>(AS_OF) {
        args.insert(AS_OF.to_owned(), session.into());
    }
    Ok(args.into())
}

/// Returns `None` if the argument was left out.
fn argument_value(tool: Tool, argument: &Argument, matches: &ArgMatches) -> Result<Option<Value>> {
    let name = argument.name.as_str();
    let single_value = || matches.get_one::<String>(name).map(String::as_str);
    if tool.file_argument() == Some(name) {
        return single_value().map(card::read_file).transpose();
    }
    if defaults_to_stdin(tool, name) {
        let given = single_value().filter(|text| *text != "-");
        if name == BATCH_ARGUMENT {
            return read_batch(given).map(Some);
        }
        return Ok(Some(match given {
            Some(text) => text.into(),
            None => read_text(None, name)?.into(),
        }));
    }
    Ok(match argument.value_type {
        ArgumentType::Boolean => matches.get_flag(name).then_some(Value::Bool(true)),
        ArgumentType::Array | ArgumentType::Object => {
            matches.get_many::<String>(name).map(|values| values.cloned().collect())
        }
        _ => single_value().map(Value::from),
    })
}

/// The text of `file`, or of standard input if that is `None`. Errors point at `argument_name`.
pub fn read_text(file: Option<&str>, argument_name: &str) -> Result<String> {
    read_bytes(file, argument_name, TEXT_LIMIT_MIB).map(decode_text)
}

/// Bytes in any encoding as text, without a byte order mark.
pub fn decode_text(bytes: Vec<u8>) -> String {
    encoding::decode(bytes).text.trim_start_matches('\u{feff}').to_owned()
}

/// The bytes of `file`, or of standard input if that is `None`. More than `limit_mib` is an error.
pub fn read_bytes(file: Option<&str>, argument_name: &str, limit_mib: u64) -> Result<Vec<u8>> {
    let source_name = file.unwrap_or(STDIN_NAME);
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    open(file, argument_name)?
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::io("read", source_name, &cause))?;
    if bytes.len() as u64 > limit {
        let message = format!("{source_name} is past the limit of {limit_mib} MiB");
        return Err(Error::new(Code::TooLarge, message)
            .in_argument(argument_name)
            .with_hint("send it in parts"));
    }
    Ok(bytes)
}

fn open(file: Option<&str>, argument_name: &str) -> Result<Box<dyn Read>> {
    if let Some(path) = file {
        let file =
            File::open(path).map_err(|cause| Error::io("read", path, &cause).with_hint("check the path"))?;
        return Ok(Box::new(file));
    }
    if io::stdin().is_terminal() {
        return Err(Error::new(Code::Usage, format!("`{argument_name}` is missing"))
            .in_argument(argument_name)
            .with_hint("give it as an argument, or pipe it in"));
    }
    Ok(Box::new(io::stdin()))
}

/// Reads the calls for `apply`. They may be written as `[call, …]`, as `{"calls": [call, …]}`, or one to a line.
fn read_batch(file: Option<&str>) -> Result<Value> {
    let invalid = |message: String, line: usize| {
        Error::new(Code::InvalidValue, message).in_file(file.unwrap_or(STDIN_NAME)).at_line(line).with_hint(
            r#"a batch looks like [{"tool": "advance_clock", "args": {"thread": "…", "reason": "…"}}]"#,
        )
    };
    let text = read_text(file, BATCH_ARGUMENT)?;
    ensure_within_value_limit(&text)?;
    let mut values: Vec<Value> = Deserializer::from_str(&text)
        .into_iter()
        .collect::<Result<_, _>>()
        .map_err(|cause| invalid(format!("the batch is not JSON: {cause}"), cause.line()))?;
    if values.len() > 1 {
        return Ok(values.into());
    }
    let only_value = values.pop().ok_or_else(|| invalid("the batch is empty".to_owned(), 1))?;
    let has_one_key = only_value.as_object().is_some_and(|object| object.len() == 1);
    if has_one_key && let Some(calls) = only_value.value(BATCH_ARGUMENT) {
        return Ok(calls.clone());
    }
    Ok(only_value)
}

//! Reads arguments as hosts really send them: with JSON inside strings, and with blanks for what was not needed.

use serde_json::Value;

use crate::markdown::Fields;
use crate::markdown::fields::{Lookup, normalised_key, same_key};
use crate::vault::tool_info::{Argument, ArgumentType};
use crate::{Code, Error, Result, Tool};

/// The argument of `apply` that holds its calls.
pub const CALLS: &str = "calls";

/// Parses each list or object that came as a JSON string, also in the calls of an `apply`. Numbers and
/// booleans in quotes are left, since the library reads those for every caller.
pub fn parse_strings(tool: Tool, args: &mut Fields) -> Result<()> {
    if tool.name() == "apply" && args.value("reply").is_some() && args.raw(CALLS).is_none() {
        args.insert(CALLS.to_owned(), Value::Array(Vec::new()));
    }
    parse_own_strings(tool, args)?;
    for call in calls_in(tool, args) {
        parse_string(CALLS, call)?;
        let Some((tool, args)) = tool_and_args(call) else { continue };
        parse_string("args", args)?;
        if let Value::Object(args) = args {
            parse_own_strings(tool, args)?;
        }
    }
    Ok(())
}

fn parse_own_strings(tool: Tool, args: &mut Fields) -> Result<()> {
    let known = tool.arguments();
    for (key, value) in args.iter_mut() {
        match find(&known, key).map(|argument| argument.value_type) {
            Some(ArgumentType::Array | ArgumentType::Object) => parse_string(key, value)?,
            Some(ArgumentType::Text) | None => {}
            Some(_) if *value == "null" => *value = Value::Null,
            Some(_) => {}
        }
    }
    Ok(())
}

fn parse_string(name: &str, value: &mut Value) -> Result<()> {
    let Some(text) = value.as_str().map(str::trim) else { return Ok(()) };
    match serde_json::from_str(text) {
        // `[[1984]]` is a link.
        Ok(Value::Array(items)) if items.iter().any(Value::is_array) => {}
        Ok(parsed @ (Value::Array(_) | Value::Object(_) | Value::Null)) => *value = parsed,
        Err(cause) if ["{\"", "[\"", "[{"].iter().any(|opening| text.starts_with(opening)) => {
            return Err(Error::new(Code::Usage, format!("`{name}` is not valid JSON: {cause}"))
                .in_argument(name)
                .with_hint("nothing was changed; send the call again, with its quotes and brackets closed"));
        }
        _ => {}
    }
    Ok(())
}

/// Removes the optional arguments that are blank, also from the calls of an `apply`, and returns their names.
pub fn remove_blanks(tool: Tool, args: &mut Fields) -> Vec<String> {
    let mut removed = remove_own_blanks(tool, args);
    for (tool, args) in calls_in(tool, args).filter_map(tool_and_args) {
        if let Value::Object(args) = args {
            removed.extend(remove_own_blanks(tool, args));
        } else if is_blank(args) {
            *args = Value::Null;
            removed.push("args".to_owned());
        }
    }
    removed
}

fn remove_own_blanks(tool: Tool, args: &mut Fields) -> Vec<String> {
    if !args.values().any(is_blank) {
        return Vec::new();
    }
    let known = tool.arguments();
    let mut removed = Vec::new();
    args.retain(|key, value| {
        let is_required = find(&known, key).is_some_and(|argument| argument.is_required);
        // The library takes null as not given, so it can neither be refused nor clear anything.
        let is_kept = is_required || value.is_null() || !is_blank(value);
        if !is_kept {
            removed.push(key.clone());
        }
        is_kept
    });
    removed
}

/// True for `""`, `[]`, `[""]`, `{}` and null. `{"role": ""}` names a property, so it is not blank.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(map) => map.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// The argument that `key` names. Like the library, it allows other letter case and a plural.
fn find<'a>(known: &'a [Argument], key: &str) -> Option<&'a Argument> {
    let key = normalised_key(key);
    let named = |name: &str| known.iter().find(|argument| argument.name == name);
    named(&key).or_else(|| named(key.strip_suffix('s')?))
}

/// The calls of an `apply`. Any other tool has none.
fn calls_in(tool: Tool, args: &mut Fields) -> impl Iterator<Item = &mut Value> {
    let is_batch = tool.name() == "apply";
    let lists = args.iter_mut().filter(move |(key, _)| is_batch && same_key(key.as_str(), CALLS));
    lists.flat_map(|(_, calls)| match calls {
        Value::Array(calls) => calls.as_mut_slice(),
        call => std::slice::from_mut(call),
    })
}

/// Returns `None` for a call that has no arguments, or that the library will refuse anyway.
fn tool_and_args(call: &mut Value) -> Option<(Tool, &mut Value)> {
    let tool = Tool::find(&call.text("tool")?).ok()?;
    let (_, args) = call.as_object_mut()?.iter_mut().find(|(key, _)| same_key(key.as_str(), "args"))?;
    Some((tool, args))
}

//! Fits what a caller sent to a tool's schema. The command line sends every value as text, and a
//! model sends a number in quotes or one name for a list, so all of them come through here.

use serde_json::Value;

use super::CommandSpec;
use crate::error::{Code, Error, Result};
use crate::markdown::amount::Amount;
use crate::markdown::fields::{self, Lookup, normalised_key};
use crate::markdown::{Fields, plain, yaml};

const MAX_TEXT_BYTES: usize = 1 << 20;
const OTHER_SPELLINGS: [(&str, &str); 3] =
    [("npc_id", "npc"), ("thread_name", "thread"), ("front_name", "front")];

fn usage(argument: &str, message: String, hint: impl Into<String>) -> Error {
    Error::new(Code::Usage, message).in_argument(argument).with_hint(hint)
}

pub fn fit(spec: CommandSpec, schema: &Value, args: &Value) -> Result<Fields> {
    let tool = spec.name;
    let none = Fields::new();
    let known = schema["properties"].as_object().unwrap_or(&none);
    if !args.is_object() && !args.is_null() {
        return Err(usage(
            "args",
            format!("the arguments of `{tool}` are not an object"),
            "send them as {\"name\": value}",
        ));
    }
    let mut fitted = Fields::new();
    for (typed_key, value) in args.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        let key = normalised_key(typed_key);
        let other = OTHER_SPELLINGS.iter().find(|(other, _)| *other == key).map(|(_, name)| *name);
        let named = (tool == "add_thread" && other == Some("thread")
            || tool == "create_front" && other == Some("front"))
        .then_some("name");
        let spellings = [Some(key.as_str()), named, other, key.strip_suffix('s')];
        let Some((name, argument_schema)) =
            spellings.into_iter().flatten().find_map(|name| known.get_key_value(name))
        else {
            let names: Vec<&str> = known.keys().map(String::as_str).collect();
            return Err(usage(
                typed_key,
                format!("`{tool}` has no argument `{}`", plain::shortened(typed_key, 60)),
                format!("it takes: {}", names.join(", ")),
            ));
        };
        let is_file = spec.file == Some(name) && value.is_object();
        if fitted
            .insert(
                name.clone(),
                if is_file { value.clone() } else { value_for(name, argument_schema, value)? },
            )
            .is_some()
        {
            return Err(usage(name, format!("`{name}` is given twice"), "keep one spelling"));
        }
    }
    match schema.texts("required").into_iter().find(|name| !fitted.contains_key(name)) {
        Some(name) => Err(usage(
            &name,
            format!("`{tool}` needs `{name}`"),
            format!(
                "pass `{name}`{}",
                known[&name].text("description").map(|what| format!(" ({what})")).unwrap_or_default()
            ),
        )),
        None => Ok(fitted),
    }
}

fn value_for(name: &str, schema: &Value, value: &Value) -> Result<Value> {
    let wrong_type = |wanted: &str| {
        usage(
            name,
            format!("`{name}` cannot be `{}`", plain::shortened(&fields::display(value), 60)),
            format!("give {wanted}"),
        )
    };
    ensure_small(name, value)?;
    if let Some(words) = schema["enum"].as_array() {
        let typed = fields::text(value).unwrap_or_default();
        let word = words.iter().find(|word| word.as_str().is_some_and(|word| fields::same_key(word, &typed)));
        return word
            .cloned()
            .ok_or_else(|| wrong_type(&format!("one of: {}", fields::display(&schema["enum"]))));
    }
    match schema["type"].as_str().unwrap_or_default() {
        "string" if value.is_string() => Ok(value.clone()),
        "string" => fields::text(value).map(Value::from).ok_or_else(|| wrong_type("text")),
        "boolean" => fields::flag(value).map(Value::from).ok_or_else(|| wrong_type("true or false")),
        "number" => Amount::read(value)
            .ok()
            .filter(Amount::is_bare)
            .and_then(|amount| fields::number(amount.value))
            .ok_or_else(|| wrong_type("a number of at most 15 digits")),
        "integer" => match schema.int("minimum") {
            Some(least) => fields::int(value)
                .filter(|number| *number >= least)
                .map(Value::from)
                .ok_or_else(|| wrong_type(&format!("a whole number, {least} or more"))),
            None => fields::int(value).map(Value::from).ok_or_else(|| wrong_type("a whole number")),
        },
        "array" => fields::list(value).iter().map(|item| value_for(name, &schema["items"], item)).collect(),
        "object" if value.is_object() => Ok(value.clone()),
        "object" => assignments(name, value).ok_or_else(|| wrong_type("PATH=VALUE")),
        _ => Ok(value.clone()),
    }
}

fn ensure_small(name: &str, value: &Value) -> Result<()> {
    match value {
        Value::String(text) if text.len() > MAX_TEXT_BYTES => {
            Err(Error::new(Code::TooLarge, format!("`{name}` is past the limit of 1 MiB"))
                .in_argument(name)
                .with_hint("send it in parts, or edit the note by hand"))
        }
        Value::Array(items) => items.iter().try_for_each(|item| ensure_small(name, item)),
        Value::Object(map) => map.values().try_for_each(|item| ensure_small(name, item)),
        _ => Ok(()),
    }
}

/// Reads `PATH=VALUE`s as a map. A path given twice gets both values, except in `set`, where the last wins.
fn assignments(name: &str, value: &Value) -> Option<Value> {
    let mut map = Fields::new();
    for assignment in fields::list(value) {
        let (path, text) = assignment.as_str()?.split_once('=')?;
        let values = match map.get(path.trim()) {
            Some(earlier) if name != "set" => {
                [fields::list(earlier), fields::list(&parse_value(text))].concat().into()
            }
            _ => parse_value(text),
        };
        map.insert(path.trim().to_owned(), values);
    }
    Some(map.into())
}

/// Reads a number, boolean, list or map as YAML. Anything else stays text, as does a number such as `0x1F`
/// that YAML would write differently.
fn parse_value(text: &str) -> Value {
    let is_bracketed = text.starts_with(['[', '{']) && text.ends_with([']', '}']);
    match yaml::parse(text) {
        Ok(value @ (Value::Array(_) | Value::Object(_))) if is_bracketed => value,
        Ok(value @ Value::Bool(_)) if !text.contains(' ') => value,
        Ok(value @ Value::Number(_))
            if text.chars().all(|c| c.is_ascii_digit() || ".-".contains(c))
                && fields::amount(&value) == fields::amount(&text.into()) =>
        {
            value
        }
        _ => text.into(),
    }
}

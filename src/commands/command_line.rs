//! Writes a call as the shell command that makes it.

use serde_json::Value;

use super::registry;
use crate::engine::command::call;
use crate::markdown::{fields, plain};
use crate::model::EventId;

pub fn of(tool: &str, args: &Value) -> String {
    let positional = registry::find(tool).map(|definition| definition.spec.positional).unwrap_or_default();
    let as_word = |value: &Value| plain::one_line(&fields::display(value));
    let mut words = vec!["palimpsest".to_owned(), tool.replace('_', "-")];
    words.extend(positional.iter().filter_map(|key| args.get(key)).map(|value| quoted(&as_word(value))));
    let flags = args.as_object().into_iter().flatten().filter(|(key, _)| !positional.contains(&key.as_str()));
    for (key, values) in flags {
        let flag = format!("--{}", key.replace('_', "-"));
        let with_value = |word: String| {
            // A value that starts with a dash would be read as a flag.
            let separator = if word.starts_with('-') { '=' } else { ' ' };
            format!("{flag}{separator}{}", quoted(&word))
        };
        for value in fields::list(values) {
            match value {
                Value::Bool(false) => {}
                Value::Bool(true) => words.push(flag.clone()),
                Value::Object(entries) => {
                    words.extend(
                        entries.iter().map(|(path, value)| with_value(format!("{path}={}", as_word(value)))),
                    );
                }
                _ if key == call::BECAUSE => words.push(with_value(EventId::from(as_word(value)).short())),
                _ => words.push(with_value(as_word(value))),
            }
        }
    }
    words.join(" ")
}

/// Quoting fails only on a NUL, which `one_line` has removed.
fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

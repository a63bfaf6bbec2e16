//! Tells a blank that is meant to clear a value from one that a model sent in place of nothing.

use serde_json::{Value, json};

use super::arguments::{is_blank, remove_blanks};
use crate::markdown::fields::{self, Lookup, normalised_key};
use crate::markdown::{Fields, link, plain};
use crate::{Error, Reply, Result, Tool, Vault};

/// Makes the call as it was sent. If that is refused, makes it again without any of its blanks.
///
/// A refused blank, such as `location: ""`, shows that the model fills in arguments that it does not need. So
/// its other blanks, such as `present: []`, are not meant to clear anything either.
pub fn call(vault: &Vault, tool: Tool, args: Fields) -> Result<Reply> {
    let mut without_blanks = args.clone();
    let blanks = remove_blanks(tool, &mut without_blanks);
    match vault.call(tool.name(), args.into()) {
        Ok(reply) => Ok(with_cleared_values(reply, &blanks)),
        Err(error) if is_refusal(&error) && !blanks.is_empty() => {
            vault.call(tool.name(), without_blanks.into())
        }
        Err(error) => Err(error),
    }
}

/// False for a busy campaign or a failing disk, which say nothing about the arguments.
fn is_refusal(error: &Error) -> bool {
    error.code().exit_status() <= 2
}

/// Adds to a receipt what each of the `blanks` cleared.
fn with_cleared_values(mut reply: Reply, blanks: &[String]) -> Reply {
    let mut cleared = Vec::new();
    for change in reply.json.list("changes") {
        let field = change.text("field").unwrap_or_default();
        let Some(argument) = blanks.iter().find(|argument| is_stored_in(argument, &field)) else { continue };
        let lost = lost_values(&change["before"], &change["after"]);
        if lost.is_empty() {
            continue;
        }
        let was = plain::one_line(&link::strip_links(&fields::display(&lost.into())));
        reply.text += &format!("\nThe blank `{argument}` cleared: {was}");
        cleared.push(json!({"argument": argument, "note": change["note"], "was": was}));
    }
    if !cleared.is_empty() {
        reply.text += "\nTo keep a value, leave its argument out.";
        reply.json["cleared"] = cleared.into();
    }
    reply
}

/// True if the path `field` starts at the property that `argument` sets, as `extras` does for `extra`.
fn is_stored_in(argument: &str, field: &str) -> bool {
    let property = normalised_key(field.split(['.', '[']).next().unwrap_or_default());
    property.trim_end_matches('s') == normalised_key(argument).trim_end_matches('s')
}

/// The entries of `before` that `after` lacks. There are none if the change brought in a new value.
fn lost_values(before: &Value, after: &Value) -> Vec<Value> {
    let (before, after) = (fields::list(before), fields::list(after));
    if after.iter().any(|value| !is_blank(value) && !before.contains(value)) {
        return Vec::new();
    }
    before.iter().filter(|value| !is_blank(value) && !after.contains(value)).cloned().collect()
}

//! Finds a line such as `--- GM ONLY ---` or "GM notes below this line", which hides everything under it.

use super::vocabulary::{Role, may_mark_a_secret, roles};
use super::{Body, LinePrefix, SecretMarkup, SecretSpan};
use crate::markdown::{lines, words};

const MAX_LINE_BYTES: usize = 96;
/// A divider without a word such as "below" has one of these on both sides of its words.
const RULES: [&str; 6] = ["--", "==", "——", "──", "═", "━"];

pub fn find(body: &Body<'_>, secrets: &mut Vec<SecretSpan>) {
    let mut opener = None;
    for (start, line) in lines(body.text).filter(|(_, line)| line.len() <= MAX_LINE_BYTES) {
        let span = start..start + line.len();
        match read(body, line) {
            _ if body.outline.in_code(start) => {}
            Some(Divider::Opens) => opener = opener.or(Some(span)),
            Some(Divider::Closes) => {
                secrets.extend(
                    opener.take().map(|opener| body.enclosed(SecretMarkup::Divider, opener, Some(span))),
                );
            }
            None => {}
        }
    }
    secrets.extend(opener.map(|opener| body.enclosed(SecretMarkup::Divider, opener, None)));
}

enum Divider {
    Opens,
    Closes,
}

fn read(body: &Body<'_>, line: &str) -> Option<Divider> {
    if LinePrefix::of(line).bullet || !may_mark_a_secret(line) || line.contains(['|', '<', '\\']) {
        return None;
    }
    let (before, after) = (line.find(char::is_alphanumeric)?, line.rfind(char::is_alphanumeric)?);
    let has_rule = |text: &str| RULES.iter().any(|rule| text.contains(rule));
    // `==Secret==` is a highlight.
    let is_highlight = line[..before].trim() == "==";
    let is_ruled = has_rule(&line[..before]) && has_rule(&line[after..]) && !is_highlight;

    let mut words = words::words(line);
    let has_role = |word: &String, role: Role| roles(std::slice::from_ref(word)).has(role);
    let below = words.iter().position(|word| has_role(word, Role::Below));
    let says_below = below.is_some_and(|at| {
        words[at..].iter().all(|word| has_role(word, Role::Below) || has_role(word, Role::AfterBelow))
    });
    if !is_ruled && !says_below {
        return None;
    }
    words.truncate(if says_below { below? } else { words.len() });
    let closes = words.iter().any(|word| has_role(word, Role::End));
    words.retain(|word| !has_role(word, Role::End) && !has_role(word, Role::Start));
    // "Hidden below" and "Secret below" may describe a cellar, so a single word counts only between rules or
    // in capitals.
    let could_be_prose = words.len() == 1
        && !is_ruled
        && line.contains(char::is_lowercase)
        && !roles(&words).has(Role::Opening)
        && words[0] != "spoilers";
    if could_be_prose || !body.rules.is_secret_label(&words.join(" ")) {
        return None;
    }
    Some(if closes { Divider::Closes } else { Divider::Opens })
}

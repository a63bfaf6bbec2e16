//! Handles the people whom a model names in a scene, and who have no note.

use super::SetScene;
use crate::commands::shared::newcomers;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::words::name_key;
use crate::model::Kind;

impl SetScene {
    /// Adds an NPC for each new name. Takes the nameless, such as "two dockhands", out of the call's lists of
    /// people, and returns them.
    pub(super) fn bring_in_people(&mut self, transaction: &mut Transaction) -> Result<Vec<String>> {
        let mut extras = Vec::new();
        for list in [self.present.as_mut(), self.nearby.as_mut(), Some(&mut self.enter)].into_iter().flatten()
        {
            for name in std::mem::take(list) {
                if newcomers::is_new(transaction, &name, Kind::PEOPLE)? {
                    if is_proper_name(&name) {
                        newcomers::add(transaction, &name, Kind::Npc)?;
                    } else if name.trim().contains(' ') {
                        transaction.report_effect(format!("`{name}` has no note, and is kept as an extra"));
                        extras.push(name);
                        continue;
                    }
                }
                list.push(name);
            }
        }
        Ok(extras)
    }

    /// For each name in `leave` that is an extra with no note, removes it from both `leave` and `extras`.
    pub(super) fn dismiss_extras(&mut self, transaction: &Transaction, extras: &mut Vec<String>) {
        self.leave.retain(|name| {
            let found = extras.iter().position(|extra| without_article(extra) == without_article(name));
            let found = found.filter(|_| transaction.view().candidates(name, Kind::PEOPLE).is_empty());
            found.map(|index| extras.remove(index)).is_none()
        });
    }
}

/// Someone enters as "a dockhand", and leaves as "the dockhand".
fn without_article(words: &str) -> String {
    let key = name_key(words);
    key.strip_prefix("a ").or(key.strip_prefix("an ")).unwrap_or(&key).to_owned()
}

/// True for "Old Hask" and "the Grey Man", and false for "Two guards" and "a Syndicate Enforcer".
fn is_proper_name(name: &str) -> bool {
    let last_word = name.split_whitespace().next_back().unwrap_or_default();
    !last_word.starts_with(char::is_lowercase) && without_article(name) == name_key(name)
}

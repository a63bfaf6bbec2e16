//! The catch-up checklist, and accepting a suggestion or turning it down.
//!
//! A box holds only a key. Its call is worked out from the session's notes again when it is ticked.

use std::collections::{BTreeMap, BTreeSet};

use super::Progress;
use crate::commands::history::boxes::{decide_suggestion, pages};
use crate::commands::knowledge::catch_up::{CatchUp, Suggestion};
use crate::engine::command::ReadCommand;
use crate::engine::command::call::Call;
use crate::engine::review::decided::SuggestionKey;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};
use crate::markdown::checklist::Checklist;
use crate::markdown::fields::Lookup;
use crate::storage::change::Actor;
use crate::storage::paths::CHECKLIST;
use crate::vault::{Reply, Vault};

/// A suggestion that has not been decided.
pub struct Offer {
    pub suggestion: Suggestion,
    /// True if only the GM is offered it.
    is_hidden: bool,
}

fn suggestions(view: &View<'_>, session: Option<i64>) -> Result<Vec<Suggestion>> {
    Ok(CatchUp { session, ..CatchUp::default() }.read(view)?.suggestions)
}

/// The reply of `catch-up`, with the path of its checklist added.
pub fn with_checklist_path(mut reply: Reply) -> Reply {
    if let Some(json) = reply.json.as_object_mut() {
        json.insert("checklist".to_owned(), CHECKLIST.into());
    }
    let next = format!("The checklist is {CHECKLIST}; `watch` or `review --sync` carries out its ticks.");
    reply.text = format!("{}\n\n{next}", reply.text.trim_end()).trim_start().to_owned();
    reply
}

impl Vault {
    /// Does the writing for `catch-up --write`, and returns false for any other call.
    pub(in crate::vault) fn write_checklist_if_asked(&self, call: &Call) -> Result<bool> {
        if call.definition.spec.name != CatchUp::SPEC.name || !call.args.flag("write") {
            return Ok(false);
        }
        self.for_call(call)?
            .write_checklist(call.args.int("session"))
            .map_err(|error| call.locate_error(error))?;
        Ok(true)
    }

    /// Adds a box for each suggestion that the caller is offered, and removes the untouched boxes that are
    /// out of date.
    fn write_checklist(&self, session: Option<i64>) -> Result<()> {
        self.ensure_may_decide()?;
        let questions = pages::suggestion_questions(&self.with_view(|view| suggestions(view, session))?);
        let old_keys = Checklist::parse(&self.read_boxes(CHECKLIST)?.unwrap_or_default()).open_keys();
        let others = old_keys.iter().filter(|key| questions.iter().all(|question| question.key != **key));
        let offers = self.offers_for(others.filter_map(|key| SuggestionKey::parse(key)).collect())?;
        let current: BTreeSet<String> =
            offers.iter().map(|offer| pages::key_of(&offer.suggestion).text()).collect();
        self.edit_boxes(CHECKLIST, Some(&pages::new_checklist()), false, |checklist| {
            checklist.refresh(&questions, |key| !current.contains(key));
        })?;
        Ok(())
    }

    /// Fails unless the caller is a person who may change the campaign.
    pub(crate) fn ensure_may_decide(&self) -> Result<()> {
        self.ensure_is_today()?;
        if self.actor == Actor::Agent || self.is_for_a_character() {
            return Err(Error::new(Code::Forbidden, "only the GM can write the checklist")
                .in_argument("write")
                .with_hint("leave `write` out to list the suggestions"));
        }
        self.with_view(|view| view.settings().ensure_known_format())
    }

    /// The suggestions with these keys that the narrator or the GM is still offered, in the order in which to
    /// carry them out.
    fn offers_for(&self, mut keys: Vec<SuggestionKey>) -> Result<Vec<Offer>> {
        let sessions: BTreeSet<i64> = keys.iter().map(|key| key.session).collect();
        self.with_campaign(|campaign, _| {
            let mut offers = Vec::new();
            // Reading one session alone can give different suggestions from reading all of them, so both are
            // tried.
            let mut scopes: Vec<Option<i64>> = sessions.into_iter().map(Some).collect();
            scopes.insert(if scopes.len() == 1 { 1 } else { 0 }, None);
            for view in [campaign.narrator(), campaign.gm()] {
                for &scope in &scopes {
                    if !keys.iter().any(|key| scope.is_none_or(|session| key.session == session)) {
                        continue;
                    }
                    // A session whose note is gone suggests nothing.
                    for suggestion in suggestions(&view, scope).unwrap_or_default() {
                        let wanted = pages::key_of(&suggestion);
                        if let Some(index) = keys.iter().position(|key| *key == wanted) {
                            keys.swap_remove(index);
                            offers.push(Offer { suggestion, is_hidden: view.is_gm() });
                        }
                    }
                }
            }
            offers.sort_by_key(|offer| (offer.suggestion.session, offer.suggestion.kind));
            Ok(offers)
        })
    }

    /// Each answer is a key, and true to accept.
    pub(super) fn decide_suggestions(
        &self,
        answers: &[(String, bool)],
        progress: &mut Progress,
    ) -> Result<()> {
        let decided = self.with_campaign(|campaign, _| campaign.gm().decided_suggestions())?;
        let mut open: BTreeMap<&str, (SuggestionKey, bool)> = BTreeMap::new();
        for (text, is_accepted) in answers {
            let Some(key) = SuggestionKey::parse(text) else {
                progress.refuse(
                    CHECKLIST,
                    text,
                    "its id is damaged; delete the box, and run `catch-up --write`",
                );
                continue;
            };
            match decided.get(&key.id) {
                Some(Some(true)) => {
                    progress.settle(text, true, "This was accepted before, so the tick did nothing")
                }
                Some(Some(false)) => {
                    progress.settle(text, false, "This was turned down before, so the tick did nothing")
                }
                Some(None) => {
                    progress.settle(text, *is_accepted, "This was decided before, so the tick did nothing")
                }
                None => drop(open.insert(text, (key, *is_accepted))),
            }
        }
        for offer in self.offers_for(open.values().map(|(key, _)| key.clone()).collect())? {
            let key = pages::key_of(&offer.suggestion).text();
            let Some((_, is_accepted)) = open.remove(key.as_str()) else { continue };
            let id = if offer.is_hidden { "" } else { &offer.suggestion.id };
            self.carry_out(&key, id, is_accepted, offer.call(is_accepted), progress)?;
        }
        for (text, (key, is_accepted)) in open {
            if is_accepted {
                let reason = "the notes no longer suggest this, or it is recorded already; \
                    untick it, and run `catch-up --write`";
                progress.refuse(CHECKLIST, text, reason);
            } else {
                self.carry_out(text, "", false, decide_suggestion::turn_down(&key.id, None, true), progress)?;
            }
        }
        Ok(())
    }
}

impl Offer {
    fn call(&self, is_accepted: bool) -> Result<Call> {
        if is_accepted {
            decide_suggestion::accept(&self.suggestion, self.is_hidden)
        } else {
            decide_suggestion::turn_down(&self.suggestion.id, Some(&self.suggestion.summary), self.is_hidden)
        }
    }
}

/// What the command line needs to ask about suggestions one by one.
#[cfg(feature = "cli")]
impl Vault {
    pub(crate) fn offers(&self, session: Option<i64>) -> Result<Vec<Offer>> {
        self.with_view(|view| {
            let offered = suggestions(view, session)?;
            let public = if view.is_gm() {
                suggestions(&view.without_secrets(), session).unwrap_or_default()
            } else {
                offered.clone()
            };
            let to_offer = |suggestion: Suggestion| Offer {
                is_hidden: public.iter().all(|other| other.id != suggestion.id),
                suggestion,
            };
            Ok(offered.into_iter().map(to_offer).collect())
        })
    }

    pub(crate) fn decide_offer(&self, offer: &Offer, is_accepted: bool) -> Result<Reply> {
        Ok(crate::vault::files::reply_with(&self.write(&offer.call(is_accepted)?)?))
    }
}

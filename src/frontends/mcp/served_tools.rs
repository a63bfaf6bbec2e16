//! Chooses the tools that a server offers.

use serde_json::{Map, Value};

use super::descriptions::describe;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::plain::shortened;
use crate::vault::tool_info::Group;
use crate::{Audience, Caller, Code, Error, Result, Tool, tools};

/// The reads and the history tools that play needs. They are served by default, beside the story's writes.
const NEEDED_IN_PLAY: [&str; 9] = [
    "context",
    "search",
    "show",
    "dossier",
    "resolve_name",
    "get_npc_relationships",
    "check_reply",
    "undo",
    "apply",
];
/// Story writes that are not served by default, because a GM uses them between sessions.
const BETWEEN_SESSIONS: [&str; 3] = ["rename_entity", "merge_entity", "retire_pc"];
/// Served by default with `--gm`, and never without it.
const GM_ONLY: [&str; 3] = ["prep", "secrets", "reveal"];

/// The tools that one server offers, in the order of its list.
pub struct ServedTools {
    tools: Vec<Tool>,
    is_gm: bool,
    allows_questions: bool,
}

impl ServedTools {
    /// Applies the items of `--tools` in order.
    ///
    /// Each selector is a tool's name, `default` or `all`, and a `-` before it removes what it names.
    /// `context,show` serves just those two. `+log,-undo` starts with a sign, so it adjusts the default list.
    pub fn select(selectors: &[String], audience: &Audience) -> Result<Self> {
        Self::adjust(tools_named("default", audience)?, selectors, audience)
    }

    /// Like [`Self::select`], but the list to adjust has every tool, since no model has to read it.
    #[cfg(feature = "serve")]
    pub fn select_for_programs(selectors: &[String], audience: &Audience) -> Result<Self> {
        let mut usual = tools_named("all", audience)?;
        // `review` is safe to serve: it lists the proposals, and the library refuses its `sync` to an agent.
        usual.push(Tool::find("review")?);
        Self::adjust(usual, selectors, audience)
    }

    fn adjust(usual: Vec<Tool>, selectors: &[String], audience: &Audience) -> Result<Self> {
        let adjusts_usual = selectors.first().is_none_or(|first| first.trim().starts_with(['+', '-']));
        let mut served = if adjusts_usual { usual } else { Vec::new() };
        for selector in selectors.iter().map(|selector| selector.trim()) {
            let named = tools_named(selector.trim_start_matches(['+', '-']), audience)?;
            served.retain(|tool| named.iter().all(|other| other.name() != tool.name()));
            if selector.starts_with('-') {
                continue;
            }
            for tool in named {
                ensure_servable(tool, audience)?;
                served.push(tool);
            }
        }
        Ok(Self { tools: served, is_gm: *audience == Audience::Gm, allows_questions: true })
    }

    /// Whom hints are written for: a caller with just these tools.
    pub fn caller(&self) -> Caller {
        Caller::Tools(self.tools.iter().map(|tool| tool.name().to_owned()).collect())
    }

    /// Stops offering the tools that can only write.
    pub fn remove_writes(&mut self) {
        self.tools.retain(|tool| !tool.always_writes());
    }

    /// Stops asking the person at the host to decide proposals.
    pub fn remove_questions(&mut self) {
        self.allows_questions = false;
    }

    /// True if proposals may be put to the person at the host. A server that only reads never asks.
    pub fn asks_the_person(&self) -> bool {
        self.allows_questions && self.tools.iter().any(|tool| tool.always_writes())
    }

    /// The served tool of this name, spelt with `_` or `-`.
    pub fn find(&self, name: &str) -> Result<Tool> {
        let found = self.tools.iter().find(|tool| fields::same_key(tool.name(), name.trim()));
        found.copied().ok_or_else(|| {
            Error::new(Code::UnknownTool, format!("this server has no tool named `{}`", shortened(name, 60)))
                .with_hint("use one from its list")
        })
    }

    /// Refuses a tool that is not offered, and says why.
    #[cfg(feature = "serve")]
    pub fn ensure_is_served(&self, tool: Tool, audience: &Audience) -> Result<()> {
        if self.find(tool.name()).is_ok() {
            return Ok(());
        }
        let reason = reason_not_to_serve(tool, audience).unwrap_or("`--tools` leaves it out");
        Err(Error::new(Code::Forbidden, format!("`{}` is not served: {reason}", tool.name()))
            .with_hint("ask the person who runs the server"))
    }

    /// Refuses the arguments of an `apply` that would reach a tool which this server does not offer.
    pub fn ensure_batch_is_served(&self, args: &Map<String, Value>) -> Result<()> {
        // Every argument is searched, because the library accepts other spellings of `calls`, such as `Calls`.
        for call in args.values().flat_map(fields::list) {
            if let Some(name) = call.text("tool") {
                self.find(&name)?;
            }
        }
        Ok(())
    }

    /// The entries of the answer to `tools/list`.
    pub fn descriptions(&self) -> Vec<Value> {
        self.tools.iter().map(|&tool| describe(tool, self.is_gm)).collect()
    }
}

/// `all` and `default` stand only for tools that `audience` may be served.
fn tools_named(name: &str, audience: &Audience) -> Result<Vec<Tool>> {
    let servable = tools().filter(|&tool| reason_not_to_serve(tool, audience).is_none());
    match name {
        "all" => Ok(servable.collect()),
        "default" => Ok(servable.filter(|&tool| is_default(tool)).collect()),
        _ => Ok(vec![Tool::find(name).map_err(|error| error.in_argument("tools"))?]),
    }
}

pub fn is_default(tool: Tool) -> bool {
    let name = tool.name();
    if NEEDED_IN_PLAY.contains(&name) || GM_ONLY.contains(&name) {
        return true;
    }
    let changes_story = tool.always_writes() && !matches!(tool.group(), Group::History | Group::Files);
    changes_story && !BETWEEN_SESSIONS.contains(&name)
}

fn ensure_servable(tool: Tool, audience: &Audience) -> Result<()> {
    let Some(reason) = reason_not_to_serve(tool, audience) else { return Ok(()) };
    Err(Error::new(Code::Forbidden, format!("`{}` cannot be served: {reason}", tool.name()))
        .in_argument("tools")
        .with_hint("leave it out"))
}

fn reason_not_to_serve(tool: Tool, audience: &Audience) -> Option<&'static str> {
    if tool.decides_proposals() {
        return Some("proposals are for a person to decide");
    }
    if *audience != Audience::Gm && GM_ONLY.contains(&tool.name()) {
        return Some("it needs `--gm`");
    }
    if tool.always_writes() && matches!(audience, Audience::Character(_)) {
        return Some("a character's view is for reading");
    }
    None
}

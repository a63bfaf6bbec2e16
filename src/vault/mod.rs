//! The library's entry point: open a campaign, read it, and run commands on it.

#[cfg(feature = "llm")]
mod batch;
mod boxes;
#[cfg(feature = "cli")]
pub mod changes;
#[cfg(feature = "mcp")]
mod decisions;
#[cfg(feature = "cli")]
pub mod doctor;
mod files;
#[cfg(feature = "cli")]
pub mod git;
mod init;
#[cfg(feature = "cli")]
pub mod listing;
#[cfg(feature = "cli")]
pub mod new_game;
mod options;
#[cfg(any(feature = "cli", feature = "llm"))]
mod render;
mod reply;
mod retries;
mod run;
#[cfg(feature = "llm")]
pub(crate) mod sandbox;
#[cfg(any(feature = "cli", feature = "llm"))]
pub mod tool_info;
#[cfg(feature = "llm")]
pub(crate) mod turns;
#[cfg(feature = "cli")]
mod warn_once;
mod write;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::commands::look::context::GetContext;
use crate::commands::look::list::List;
use crate::commands::look::search::{Hit, Search};
pub use crate::commands::look::show::Entity;
use crate::commands::shared::brief::Context;
use crate::engine::campaign::Campaign;
use crate::engine::campaign::Loader;
#[cfg(feature = "cli")]
pub(crate) use crate::engine::command::Form;
use crate::engine::command::call::past_is_for_reading;
use crate::engine::visibility::{Audience, View};
use crate::error::{Caller, Code, Error, Problem, Result};
use crate::model::Kind;
use crate::search::Cache;
use crate::storage::change::Actor;
use crate::storage::lock::Lock;
use crate::storage::recovery;
pub use files::FileOptions;
pub use options::Options;
pub use reply::Reply;

/// A campaign, as one audience sees it.
///
/// It holds no lock between requests, and every request sees the notes as they are at that moment.
/// Clones are cheap, share one cache, and can be used from several threads.
#[derive(Clone)]
pub struct Vault {
    root: Arc<Path>,
    options: Options,
    loader: Arc<Loader>,
    audience: Audience,
    actor: Actor,
    caller: Caller,
    /// The session to whose end every read is wound back.
    as_of: Option<i64>,
    /// How many writes by agents are in progress, through this vault or a clone of it.
    agent_writes: Arc<AtomicUsize>,
    reads_past_own_agents: bool,
}

impl std::fmt::Debug for Vault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Vault")
            .field("root", &self.root)
            .field("audience", &self.audience)
            .field("as_of", &self.as_of)
            .finish_non_exhaustive()
    }
}

impl Vault {
    /// Opens a campaign for the narrator, with its cache in memory.
    ///
    /// ```
    /// use palimpsest::Vault;
    ///
    /// let vault = Vault::open("campaigns/seagate")?;
    /// assert_eq!(vault.get_entity("jake")?.frontmatter["level"], 3);
    /// assert!(Vault::open("no/such/folder").is_err());
    /// # Ok::<(), palimpsest::Error>(())
    /// ```
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(folder, Options::default())
    }

    /// Opens a campaign with a cache folder, a clock or ids of the caller's choosing.
    pub fn open_with(folder: impl AsRef<Path>, options: Options) -> Result<Self> {
        let root = folder.as_ref().canonicalize().ok().filter(|root| root.is_dir()).ok_or_else(|| {
            Error::new(Code::NoCampaign, format!("there is no folder `{}`", folder.as_ref().display()))
                .with_hint("check the path, or make a campaign there with `init`")
        })?;
        let root: Arc<Path> = root.into();
        let cache =
            Cache::new(&root, options.cache_folder.as_deref(), options.progress.clone(), options.watch_files);
        let loader =
            Arc::new(Loader::new(root.clone(), folder.as_ref(), Arc::new(cache), options.watch_files));
        Ok(Self {
            root,
            options,
            loader,
            audience: Audience::Narrator,
            actor: Actor::Person,
            caller: Caller::Shell,
            as_of: None,
            agent_writes: Arc::default(),
            reads_past_own_agents: false,
        })
    }

    /// The same campaign for another audience.
    ///
    /// ```
    /// use palimpsest::{Audience, Vault};
    ///
    /// let narrator = Vault::open("campaigns/seagate")?;
    /// assert!(narrator.get_entity("the-tidewife").is_err());
    /// assert!(narrator.with_audience(Audience::Gm).get_entity("the-tidewife").is_ok());
    /// # Ok::<(), palimpsest::Error>(())
    /// ```
    #[must_use]
    pub fn with_audience(&self, audience: Audience) -> Self {
        Self { audience, ..self.clone() }
    }

    /// The same campaign for a model, whose writes the review policy binds.
    #[must_use]
    pub fn for_agent(&self) -> Self {
        Self { actor: Actor::Agent, ..self.clone() }
    }

    /// The same campaign, with hints that name only the tools that `caller` has, in its syntax.
    ///
    /// ```
    /// use palimpsest::{Caller, Vault};
    ///
    /// let vault = Vault::open("campaigns/seagate")?.for_caller(Caller::Tools(["move_item".into()].into()));
    /// let refusal = vault.call("move_item", serde_json::json!({"item": "rope"})).unwrap_err();
    /// assert_eq!(refusal.hint(), Some("pass `from`, `to` or both"));
    /// # Ok::<(), palimpsest::Error>(())
    /// ```
    #[must_use]
    pub fn for_caller(&self, caller: Caller) -> Self {
        Self { caller, ..self.clone() }
    }

    /// The same campaign as it stood at the end of a session, for reading only.
    ///
    /// Later sessions are left out, and tool changes are wound back. Hand edits to other notes are wound
    /// back only if the session has a git tag. What is secret today stays secret. A read fails if the session
    /// has not been played.
    ///
    /// ```
    /// let today = palimpsest::Vault::open("campaigns/seagate")?;
    /// assert!(today.as_of(3).get_entity("session-03").is_ok());
    /// assert!(today.as_of(3).get_entity("session-04").is_err());
    /// # Ok::<(), palimpsest::Error>(())
    /// ```
    #[must_use]
    pub fn as_of(&self, session: i64) -> Self {
        Self { as_of: Some(session), ..self.clone() }
    }

    /// The campaign's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Who is looking.
    pub fn audience(&self) -> &Audience {
        &self.audience
    }

    /// The one note that has this path, id, name, alias or trigger.
    ///
    /// ```
    /// let vault = palimpsest::Vault::open("campaigns/seagate")?;
    /// assert_eq!(vault.get_entity("the component dealer")?.name, "Marlena");
    /// assert_eq!(vault.get_entity("Marlene").unwrap_err().candidates()[0], "marlena");
    /// # Ok::<(), palimpsest::Error>(())
    /// ```
    pub fn get_entity(&self, name: &str) -> Result<Entity> {
        self.with_view(|view| view.resolve(name, Kind::ANY).map(|note| Entity::from_record(&note)))
    }

    /// The notes of one type, or all of them.
    ///
    /// ```
    /// let vault = palimpsest::Vault::open("campaigns/seagate")?;
    /// let pcs = vault.list_entities(Some("pc"))?;
    /// assert_eq!(pcs.iter().map(|pc| pc.id.as_str()).collect::<Vec<_>>(), ["jake"]);
    /// # Ok::<(), palimpsest::Error>(())
    /// ```
    pub fn list_entities(&self, kind: Option<&str>) -> Result<Vec<Entity>> {
        let list = List { r#type: kind.map(str::to_owned), ..List::default() };
        self.with_view(|view| {
            Ok(list
                .rows(view)?
                .iter()
                .filter_map(|row| view.record(&row.path))
                .map(|note| Entity::from_record(&note))
                .collect())
        })
    }

    /// The narrator's brief for a player's message, in at most `budget` tokens.
    ///
    /// ```
    /// let vault = palimpsest::Vault::open("campaigns/seagate")?;
    /// let brief = vault.context("I ask the component dealer about the token", 2000)?;
    /// assert!(brief.text.contains("trusted (+2)") && brief.tokens <= 2000);
    /// # Ok::<(), palimpsest::Error>(())
    /// ```
    pub fn context(&self, message: &str, budget: usize) -> Result<Context> {
        self.with_view(|view| {
            GetContext { message: message.to_owned(), budget: Some(budget), ..GetContext::default() }
                .build(view)
        })
    }

    /// The passages that best answer a question, best first.
    ///
    /// ```
    /// let vault = palimpsest::Vault::open("campaigns/seagate")?;
    /// assert_eq!(vault.search("Marlenna", 3)?[0].id, "marlena");
    /// # Ok::<(), palimpsest::Error>(())
    /// ```
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Hit>> {
        self.with_view(|view| {
            Search { query: query.to_owned(), limit: Some(limit), ..Search::default() }.hits(view)
        })
    }

    /// The ids of the proposals that wait, oldest first.
    #[cfg(any(feature = "cli", feature = "llm"))]
    pub(crate) fn proposal_ids(&self) -> Result<Vec<String>> {
        self.with_view(|view| Ok(view.proposals().into_iter().map(|proposal| proposal.id).collect()))
    }

    pub(crate) fn view_of<'a>(&self, campaign: &'a Campaign) -> Result<View<'a>> {
        Ok(campaign.view(&self.audience)?.for_caller(&self.caller))
    }

    pub(crate) fn with_view<T>(&self, read: impl FnOnce(&View<'_>) -> Result<T>) -> Result<T> {
        self.with_campaign(|campaign, _| read(&self.view_of(campaign)?))
    }

    /// Reads under the shared lock. `read` also gets the warnings from any recovery that had to come first.
    pub(crate) fn with_campaign<T>(
        &self,
        read: impl FnOnce(&Campaign, Vec<Problem>) -> Result<T>,
    ) -> Result<T> {
        let (_lock, warnings) = self.lock_for_reading()?;
        let today = self.loader.load(false)?;
        match self.as_of {
            Some(session) => read(&today.as_of(session)?, warnings),
            None => read(&today, warnings),
        }
    }

    /// Fails for a vault that was wound back with [`Self::as_of`].
    pub(crate) fn ensure_is_today(&self) -> Result<()> {
        if self.as_of.is_some() { Err(past_is_for_reading()) } else { Ok(()) }
    }

    fn lock_for_reading(&self) -> Result<(Lock, Vec<Problem>)> {
        let is_writing = || self.reads_past_own_agents && self.agent_writes.load(Ordering::SeqCst) > 0;
        let Some(shared) = Lock::shared_unless(&self.root, &is_writing)? else {
            return Ok((Lock::NONE, Vec::new()));
        };
        if !recovery::is_needed(&self.root) {
            return Ok((shared, Vec::new()));
        }
        drop(shared);
        match Lock::exclusive(&self.root).and_then(|lock| Ok((lock, self.recover()?))) {
            // A campaign that cannot be written to can still be read.
            Err(error) if error.code() == Code::Io => {
                let message =
                    format!("a write was cut off, and the notes may hold part of it; {}", error.message());
                let warning = Problem::warning("interrupted-write", ".palimpsest/journal", 1, message);
                Ok((Lock::shared(&self.root)?, vec![warning]))
            }
            recovered => recovered,
        }
    }

    /// Finishes or takes back a write that was cut off. The caller holds the exclusive lock.
    fn recover(&self) -> Result<Vec<Problem>> {
        self.redact_problems(recovery::recover(&self.root, &*self.options.disk)?)
    }

    /// Takes the paths of secret notes out of what a commit or a recovery reports.
    fn redact_problems(&self, mut problems: Vec<Problem>) -> Result<Vec<Problem>> {
        if problems.is_empty() || self.audience == Audience::Gm {
            return Ok(problems);
        }
        let campaign = self.loader.load(false)?;
        let narrator = campaign.narrator();
        for problem in problems.iter_mut().filter(|problem| problem.code == "recovery-conflict") {
            let is_public = campaign
                .row(&problem.path)
                .map_or(narrator.may_name(&problem.path), |row| narrator.can_see(row));
            if !is_public {
                problem.path = ".palimpsest/rescued".to_owned();
            }
        }
        Ok(problems)
    }
}

//! Opens a vault as the global flags and the `PALIMPSEST_*` variables ask.

use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clap::ArgMatches;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use super::locate;
use crate::markdown::fields;
use crate::vault::tool_info::AS_OF;
use crate::{Audience, Code, Error, Moment, Options, Result, Vault};

/// With fewer notes than this, the work is done before a progress bar could be seen.
const MIN_NOTES_FOR_PROGRESS_BAR: usize = 500;

/// The value of `PALIMPSEST_{name}`. An empty value counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(format!("PALIMPSEST_{name}")).filter(|value| !value.is_empty())
}

/// True if `PALIMPSEST_{name}` is `1`, `true`, `yes` or the like.
fn is_variable_true(name: &str) -> bool {
    let Some(value) = variable(name) else { return false };
    fields::flag(&Value::from(value.to_string_lossy())) == Some(true)
}

/// What applies when the command line has no `--gm` or `--agent`.
#[derive(Clone, Copy, Default)]
pub struct CallerDefaults {
    is_gm: bool,
    is_agent: bool,
}

impl CallerDefaults {
    fn from_environment() -> Self {
        Self { is_gm: is_variable_true("GM"), is_agent: is_variable_true("AGENT") }
    }
}

/// Who runs the command.
pub struct Caller {
    pub audience: Audience,
    /// The caller is a model, so the review policy applies.
    pub is_agent: bool,
    /// The session to whose end the campaign is wound back.
    as_of: Option<i64>,
}

impl Caller {
    /// An agent sees secrets only with `--gm` itself, since it may have inherited a person's `PALIMPSEST_GM`.
    pub fn from_flags(matches: &ArgMatches, defaults: CallerDefaults) -> Result<Self> {
        let is_unsure = matches!(matches.try_get_one::<bool>("unsure"), Ok(Some(true)));
        let is_agent = defaults.is_agent || matches.get_flag("agent") || is_unsure;
        let has_gm_flag = matches.get_flag("gm");
        let audience = match matches.get_one::<String>("as") {
            Some(_) if has_gm_flag => {
                return Err(Error::new(Code::Usage, "`--gm` and `--as` exclude one another")
                    .with_hint("pass one of them"));
            }
            Some(name) => Audience::Character(name.clone()),
            None if has_gm_flag || (defaults.is_gm && !is_agent) => Audience::Gm,
            None => Audience::Narrator,
        };
        Ok(Self { audience, is_agent, as_of: matches.get_one(AS_OF).copied() })
    }

    fn open(self, folder: &Path, options: Options) -> Result<Vault> {
        let mut vault = Vault::open_with(folder, options)?.with_audience(self.audience);
        if let Some(session) = self.as_of {
            vault = vault.as_of(session);
        }
        Ok(if self.is_agent { vault.for_agent() } else { vault })
    }
}

/// How long a vault stays open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// For one command. Starting a file watcher would cost more than it saves.
    Short,
    /// For many requests, as in `mcp`, `watch` and `play`. The vault learns of edits from a file watcher.
    Long,
}

/// The vault for an ordinary command.
pub fn vault(matches: &ArgMatches) -> Result<Vault> {
    open_campaign(matches, CallerDefaults::from_environment(), Lifetime::Short)
}

/// The vault for `watch` and `play`.
pub fn long_lived_vault(matches: &ArgMatches) -> Result<Vault> {
    open_campaign(matches, CallerDefaults::from_environment(), Lifetime::Long)
}

/// The vault for a command whose caller is always a model, with or without `--agent`.
#[cfg(any(feature = "mcp", feature = "narrator"))]
pub fn agent_vault(matches: &ArgMatches, lifetime: Lifetime) -> Result<Vault> {
    open_campaign(matches, CallerDefaults { is_gm: false, is_agent: true }, lifetime)
}

/// The vault for writing files that other people will see. It ignores `PALIMPSEST_GM`, so that only
/// `--gm` itself puts secrets in them.
pub fn vault_for_export(matches: &ArgMatches) -> Result<Vault> {
    let defaults = CallerDefaults { is_gm: false, ..CallerDefaults::from_environment() };
    open_campaign(matches, defaults, Lifetime::Short)
}

/// The vault for `adopt`, whose folder need not look like a campaign yet.
pub fn vault_for_adoption(matches: &ArgMatches) -> Result<Vault> {
    let folder = locate::explicit_folder(matches)
        .or_else(|| locate::campaign(None).ok())
        .unwrap_or_else(|| ".".into());
    vault_in(&folder, matches)
}

/// The vault in `folder` itself, with no search above or below it.
pub fn vault_in(folder: &Path, matches: &ArgMatches) -> Result<Vault> {
    Caller::from_flags(matches, CallerDefaults::from_environment())?.open(folder, options()?)
}

/// The vault for completing a name in the shell, where the command line cannot be parsed yet.
pub fn vault_for_completion(folder: Option<&PathBuf>, audience: Audience) -> Result<Vault> {
    Caller { audience, is_agent: false, as_of: None }.open(&locate::campaign(folder)?, options()?)
}

fn open_campaign(matches: &ArgMatches, defaults: CallerDefaults, lifetime: Lifetime) -> Result<Vault> {
    let folder = locate::campaign(matches.get_one("campaign"))?;
    let caller = Caller::from_flags(matches, defaults)?;
    caller.open(&folder, options()?.watch_files(lifetime == Lifetime::Long))
}

fn options() -> Result<Options> {
    let mut options = Options::default().clock(Moment::now_local).on_progress(progress_reporter());
    if let Some(folder) = cache_folder() {
        options = options.cache_in(folder);
    }
    if let Some(text) = variable("NOW") {
        let fixed_time = Moment::parse(&text.to_string_lossy())?;
        options = options.clock(move || fixed_time);
    }
    if let Some(text) = variable("SEED") {
        options = options.seed(parse_seed(&text));
    }
    Ok(options)
}

fn cache_folder() -> Option<PathBuf> {
    match variable("CACHE_DIR") {
        Some(folder) => Some(folder.into()),
        None => Some(dirs::cache_dir()?.join("palimpsest")),
    }
}

/// A number is used as it is, and any other text is hashed.
fn parse_seed(text: &OsStr) -> u64 {
    text.to_string_lossy().parse().unwrap_or_else(|_| {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        hasher.finish()
    })
}

/// A callback for [`Options::on_progress`]. It draws a bar on stderr, if that is a terminal.
fn progress_reporter() -> impl Fn(&str, usize, usize) + Send + Sync {
    let current_bar = Mutex::new(None::<ProgressBar>);
    move |activity, done, total| {
        if total < MIN_NOTES_FOR_PROGRESS_BAR {
            return;
        }
        let Ok(mut current_bar) = current_bar.lock() else { return };
        let bar = current_bar.get_or_insert_with(|| new_progress_bar(activity, total));
        bar.inc(1);
        if done > 0 && bar.position() >= total as u64 {
            bar.finish_and_clear();
            *current_bar = None;
        }
    }
}

fn new_progress_bar(activity: &str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total as u64).with_style(style).with_message(activity.to_owned())
}

//! Opens the campaign that the flags, the environment and the current folder point to.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clap::ArgMatches;
use indicatif::{ProgressBar, ProgressStyle};

use crate::engine::visibility::Audience;
use crate::error::{Code, Error, Result};
use crate::model::moment::Moment;
use crate::model::settings::SETTINGS_FILE;
use crate::vault::{Options, Vault};

/// Fewer notes than this are read before a bar could be seen.
const WORTH_A_BAR: usize = 500;

pub fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(format!("PALIMPSEST_{name}")).filter(|value| !value.is_empty())
}

fn is_on(name: &str) -> bool {
    variable(name).is_some_and(|value| {
        crate::markdown::fields::flag(&value.to_string_lossy().as_ref().into()) == Some(true)
    })
}

/// The audience, and whether the caller is an agent.
pub fn caller(matches: &ArgMatches, is_agent: bool, is_on: fn(&str) -> bool) -> Result<(Audience, bool)> {
    let is_agent = is_agent
        || matches.get_flag("agent")
        || is_on("AGENT")
        || matches.try_get_one::<bool>("unsure").ok().flatten() == Some(&true);
    let audience = match (matches.get_one::<String>("as"), matches.get_flag("gm")) {
        (Some(_), true) => {
            return Err(Error::new(Code::Usage, "`--gm` and `--as` exclude one another")
                .with_hint("pass one of them"));
        }
        (Some(name), false) => Audience::Character(name.clone()),
        (None, asked) if asked || (is_on("GM") && !is_agent) => Audience::Gm,
        (None, _) => Audience::Narrator,
    };
    Ok((audience, is_agent))
}

/// The folder of a command that starts a campaign, and so looks for none.
pub fn named_folder(matches: &ArgMatches) -> Option<PathBuf> {
    matches.get_one::<PathBuf>("dir").or(matches.get_one("campaign")).cloned()
}

/// The campaign that `-C` names, or else the environment, or else the nearest.
pub fn campaign(given: Option<&PathBuf>) -> Result<PathBuf> {
    given.cloned().or_else(|| variable("CAMPAIGN").map(PathBuf::from)).map_or_else(nearest, beside_campaigns)
}

pub fn vault(matches: &ArgMatches) -> Result<Vault> {
    open(&campaign(matches.get_one("campaign"))?, caller(matches, false, is_on)?)
}

/// For a command whose caller is a model, whatever the flags say.
#[cfg(any(feature = "mcp", feature = "narrator"))]
pub fn agents_vault(matches: &ArgMatches) -> Result<Vault> {
    open(&campaign(matches.get_one("campaign"))?, caller(matches, true, is_on)?)
}

/// For files that others will see. Only `--gm` itself puts secrets in them, never the environment.
pub fn vault_to_share(matches: &ArgMatches) -> Result<Vault> {
    open(&campaign(matches.get_one("campaign"))?, caller(matches, false, |name| name != "GM" && is_on(name))?)
}

/// For a folder that need not look like a campaign yet.
pub fn vault_to_be(matches: &ArgMatches) -> Result<Vault> {
    let folder = named_folder(matches).or_else(|| campaign(None).ok()).unwrap_or_else(|| ".".into());
    open(&folder, caller(matches, false, is_on)?)
}

pub fn open(folder: &Path, (audience, is_agent): (Audience, bool)) -> Result<Vault> {
    let vault = Vault::open_with(folder, options()?)?.with_audience(audience);
    Ok(if is_agent { vault.for_agent() } else { vault })
}

fn options() -> Result<Options> {
    let mut options = Options::default().clock(Moment::now_local).on_progress(progress_bar());
    if let Some(folder) =
        variable("CACHE_DIR").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("palimpsest")))
    {
        options = options.cache_in(folder);
    }
    if let Some(now) = variable("NOW").map(|text| Moment::parse(&text.to_string_lossy())).transpose()? {
        options = options.clock(move || now);
    }
    if let Some(seed) = variable("SEED") {
        let mut hasher = DefaultHasher::new();
        seed.hash(&mut hasher);
        options = options.seed(seed.to_string_lossy().parse().unwrap_or(hasher.finish()));
    }
    Ok(options)
}

/// Draws on stderr, and only where that is a terminal.
fn progress_bar() -> impl Fn(&str, usize, usize) + Send + Sync {
    let shown = Mutex::new(None::<ProgressBar>);
    move |doing, done, total| {
        let Some(mut shown) = shown.lock().ok().filter(|_| total >= WORTH_A_BAR) else { return };
        let bar = shown.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::new(total as u64).with_style(style).with_message(doing.to_owned())
        });
        bar.inc(1);
        if done > 0 && bar.position() >= total as u64 {
            shown.take().inspect(ProgressBar::finish_and_clear);
        }
    }
}

fn is_campaign(folder: &Path) -> bool {
    folder.join(SETTINGS_FILE).is_file() || folder.join("canon").is_dir()
}

fn campaigns_in(folder: &Path) -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> = std::fs::read_dir(folder.join("campaigns"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| is_campaign(path))
        .collect();
    found.sort();
    found
}

/// The folder itself, or the only campaign in its `campaigns/`.
fn beside_campaigns(folder: PathBuf) -> Result<PathBuf> {
    let mut found = if is_campaign(&folder) { Vec::new() } else { campaigns_in(&folder) };
    if found.len() <= 1 {
        return Ok(found.pop().unwrap_or(folder));
    }
    let names: Vec<String> = found
        .iter()
        .filter_map(|path| path.file_name())
        .map(|name| format!("campaigns/{}", name.to_string_lossy()))
        .collect();
    Err(Error::new(Code::NoCampaign, "there are several campaigns here")
        .with_hint(format!("choose one with -C: {}", names.join(", ")))
        .with_candidates(names))
}

fn nearest() -> Result<PathBuf> {
    let here = std::env::current_dir().map_err(|cause| Error::io("find", "the current folder", &cause))?;
    let found = here
        .ancestors()
        .find(|folder| is_campaign(folder) || !campaigns_in(folder).is_empty())
        .ok_or_else(|| {
            Error::new(Code::NoCampaign, "no campaign is in this folder or above it").with_hint(
                "pass `-C DIR`; or `adopt` this folder if it holds your notes, or start with `init` or `init --demo seagate`",
            )
        })?;
    beside_campaigns(found.to_owned())
}

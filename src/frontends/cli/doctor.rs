//! `doctor`: what is wrong with a set-up, and how to mend it.

use clap::{ArgMatches, Command};

use super::builtin::{BuiltinCommand, SET_UP_GROUP};
#[cfg(feature = "narrator")]
use super::endpoints;
use super::environment;
#[cfg(feature = "narrator")]
use crate::llm::endpoint::Endpoint;
use crate::vault::doctor::{Finding, Report, Topic};
use crate::{Code, Reply, Result};

pub const COMMAND: BuiltinCommand = BuiltinCommand {
    name: "doctor",
    group: SET_UP_GROUP,
    about: "Say what is wrong with the set-up, and how to mend it\n\n\
            It looks at the campaign's folder, its settings, the cache, git, and any sync service. \
            If an endpoint is set, it sends the model one short request, with nothing of the campaign in it. \
            Errors make it fail.",
    example: "",
    add_arguments,
    run,
};

fn add_arguments(command: Command) -> Command {
    #[cfg(feature = "narrator")]
    let command = command.args(endpoints::arguments());
    command
}

fn run(matches: &ArgMatches) -> Result<Option<Reply>> {
    let findings = match environment::vault(matches) {
        Ok(vault) => vault.examine_setup(),
        Err(error) if error.code() == Code::NoCampaign => vec![Finding::from_error(Topic::Campaign, &error)],
        Err(error) => return Err(error),
    };
    #[cfg(feature = "narrator")]
    let findings = findings.into_iter().chain(examine_models(matches)).collect();
    Ok(Some(Report::reply(findings)))
}

#[cfg(feature = "narrator")]
fn examine_models(matches: &ArgMatches) -> Vec<Finding> {
    let mut findings = Vec::new();
    if endpoints::is_set(matches, &["url"]) {
        findings.extend(examine_model("The narrator", endpoints::narrator(matches)));
    }
    if endpoints::is_set(matches, &["reader-url", "reader-model", "reader-key", "reader-effort"]) {
        findings.extend(examine_model("The state reader", endpoints::reader(matches)));
    }
    if findings.is_empty() {
        let message = "No endpoint is set. Only `play`, `serve` and `turn` need one; pass --url to try it.";
        findings.push(Finding::ok(Topic::Model, message));
    }
    findings
}

#[cfg(feature = "narrator")]
fn examine_model(role: &str, endpoint: Result<Endpoint>) -> Vec<Finding> {
    let endpoint = match endpoint {
        Ok(endpoint) => endpoint,
        Err(error) => return vec![Finding::from_error(Topic::Model, &error)],
    };
    let model = endpoint.model.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
    let name = endpoint.redact(&format!("{role}{model} at {}", endpoint.url()));
    let mut findings = vec![match crate::llm::probe::run(&endpoint) {
        Ok(()) => Finding::ok(Topic::Model, format!("{name} answers")),
        Err(error) => {
            let message = format!("{name} does not answer: {}", error.message());
            Finding::error(Topic::Model, message, error.hint().unwrap_or_default())
        }
    }];
    if endpoint.key().is_some() && endpoint.url().starts_with("http:") && !endpoint.is_loopback() {
        let message = format!("{role}'s key crosses the network unencrypted");
        findings.push(Finding::warning(Topic::Model, message, "Use an https:// URL, if the server has one."));
    }
    findings
}

//! What is printed at the start: the settings to paste into a chat program.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use super::key::ServeKey;
use crate::Vault;
use crate::frontends::serve::{ModelChoice, Upstream};
use crate::llm::chat::pc_without_gold;
use crate::llm::endpoint::Endpoint;

/// If other machines can reach the server, a key shorter than this gets a warning.
const MIN_PUBLIC_KEY_BYTES: usize = 16;

/// The URL for a client on this machine.
pub fn base_url(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    format!("http://{address}/v1")
}

pub fn text(
    vault: &Vault,
    address: SocketAddr,
    key: &ServeKey,
    upstream: &Upstream,
    reader: &Endpoint,
) -> String {
    let model = match &upstream.model {
        ModelChoice::Always(model) => format!("any name; {model} answers"),
        ModelChoice::Fallback(Some(model)) => format!("{model}, or another from the list"),
        ModelChoice::Fallback(None) => "one from the list".to_owned(),
    };
    let shown_key = if key.file.is_some() { key.text.as_str() } else { "the value of PALIMPSEST_SERVE_KEY" };
    let mut lines = vec![
        format!("Serving {}. Paste these into your chat program:\n", vault.root_for_display()),
        format!("  Base URL  {}", base_url(address)),
        format!("  API key   {shown_key}"),
        format!("  Model     {model}\n"),
        "In SillyTavern they go under API Connections > Chat Completion > Custom (OpenAI-compatible)."
            .to_owned(),
    ];
    lines.extend(key.file.as_ref().map(|file| format!("The key is kept in {}.", file.display())));
    if reader.model.is_none() {
        lines.push(
            "The state reader names no model, so a hosted endpoint will refuse to read any turn. \
            Pass --reader-model NAME, or set PALIMPSEST_MODEL."
                .to_owned(),
        );
    }
    lines.extend(pc_without_gold(vault).map(|name| {
        format!(
            "{name} has no gold set, so payments are not counted. `palimpsest update-pc --gold 20` sets it."
        )
    }));
    if !address.ip().is_loopback() {
        lines.push(format!(
            "Other machines can reach {address}, and neither the chat nor the key is encrypted."
        ));
        if key.text.len() < MIN_PUBLIC_KEY_BYTES {
            lines.push(
                "Your key is short enough to guess. Unset PALIMPSEST_SERVE_KEY to get a long one.".to_owned(),
            );
        }
    }
    lines.push(format!("Requests go on to {}. Ctrl-C stops the server.", upstream.origin()));
    lines.join("\n")
}

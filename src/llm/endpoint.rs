//! An OpenAI-compatible chat endpoint: its URL and its key, and one HTTP request to it.

use std::net::IpAddr;
use std::time::Duration;

use serde_json::Value;
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::failure::Failure;
use super::quirks::Quirks;
use super::response::{self, Completion, OnPiece};
use crate::error::{Code, Error, Result};
use crate::markdown::plain::{one_line, shortened};

pub const MAX_CONNECT_TIME: Duration = Duration::from_secs(10);
const MAX_FAILURE_CHARS: usize = 500;
/// A query parameter holds a credential if its name contains one of these.
const CREDENTIAL_PARAMETERS: [&str; 5] = ["key", "token", "secret", "sig", "code"];

/// Where to send chat requests. It has no `Debug` or `Serialize`, so that its key cannot reach a log by accident.
#[derive(Clone)]
pub struct Endpoint {
    url: String,
    pub model: Option<String>,
    /// Sent as `reasoning_effort`. Ollama thinks unless this is `none`.
    pub reasoning_effort: Option<String>,
    pub(super) quirks: Quirks,
    key: Option<String>,
    /// What [`Self::redact`] removes: the key, and any password or token in the URL.
    credentials: Vec<String>,
    agent: Agent,
}

impl Endpoint {
    /// `timeout` is the longest silence to wait for. A whole request may take ten times as long.
    pub fn new(url: &str, model: Option<String>, key: Option<String>, timeout: Duration) -> Result<Self> {
        let uri =
            url.trim().parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.ok_or_else(|| invalid_endpoint("the endpoint's URL is not an http or https URL"))?;
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if key.as_ref().is_some_and(|key| !key.chars().all(|c| c.is_ascii_graphic())) {
            return Err(invalid_endpoint("the key holds a character that no key has"));
        }
        let mut credentials: Vec<String> = key.iter().cloned().chain(credentials_in(&uri)).collect();
        credentials.retain(|credential| !is_placeholder(credential));
        Ok(Self {
            url: completions_url(&uri),
            model,
            reasoning_effort: None,
            quirks: Quirks::default(),
            key,
            credentials,
            agent: http_agent(&uri, timeout),
        })
    }

    /// The URL of its chat completions, which may hold a credential.
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// What [`Self::redact`] removes.
    pub fn credentials(&self) -> &[String] {
        &self.credentials
    }

    /// True if it is on this machine, and so is never reached through a proxy.
    pub fn is_loopback(&self) -> bool {
        self.url.parse().is_ok_and(|uri| is_loopback(&uri))
    }

    /// Makes [`Self::redact`] also remove another endpoint's key.
    pub fn also_redacting(mut self, key: Option<String>) -> Self {
        self.credentials.extend(key.filter(|key| !is_placeholder(key)));
        self
    }

    /// Returns `text` with each credential replaced by `[key]`. Servers quote keys in their errors.
    pub fn redact(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for credential in &self.credentials {
            text = text.replace(credential, "[key]");
        }
        text
    }

    /// Adds the model's name and its reasoning effort to a request's body, if they are set.
    pub fn with_model(&self, mut body: Value) -> Value {
        if let Some(model) = &self.model {
            body["model"] = model.as_str().into();
        }
        if let Some(effort) = &self.reasoning_effort {
            body["reasoning_effort"] = effort.as_str().into();
        }
        body
    }

    /// Sends one request, and passes the answer to `on_piece` as it arrives. What it returns is redacted.
    pub fn send(&self, body: &Value, on_piece: OnPiece<'_>) -> Result<Completion, Failure> {
        match self.post(body, on_piece) {
            Ok(mut completion) => {
                completion.text = self.redact(&completion.text);
                completion.reasoning = self.redact(&completion.reasoning);
                completion.refusal = self.for_error(&completion.refusal);
                Ok(completion)
            }
            Err(mut failure) => {
                failure.message = self.for_error(&failure.message);
                Err(failure)
            }
        }
    }

    /// A server's words, as one short line without a key.
    fn for_error(&self, text: &str) -> String {
        shortened(&one_line(&self.redact(text)), MAX_FAILURE_CHARS)
    }

    fn post(&self, body: &Value, on_piece: OnPiece<'_>) -> Result<Completion, Failure> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        response::read(request.send(body.to_string())?, on_piece)
    }
}

fn invalid_endpoint(message: &str) -> Error {
    Error::new(Code::NoEndpoint, message)
        .with_hint("a URL looks like http://localhost:8080/v1, and a key is one word")
}

/// `http://host`, `http://host/v1` and `http://host/v1/chat/completions` all become the last of these.
fn completions_url(uri: &Uri) -> String {
    let mut base_path = uri.path().trim_end_matches('/').trim_end_matches("/chat/completions");
    if base_path.is_empty() && !uri.path().contains("/chat/") {
        base_path = "/v1";
    }
    let scheme = uri.scheme_str().unwrap_or_default();
    let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    format!("{scheme}://{}{base_path}/chat/completions{query}", authority(uri))
}

fn authority(uri: &Uri) -> &str {
    uri.authority().map_or("", |authority| authority.as_str())
}

/// The password in `user:password@host`, and the values of parameters such as `?api_key=…`.
fn credentials_in(uri: &Uri) -> Vec<String> {
    let mut credentials = Vec::new();
    if let Some((user_info, _host)) = authority(uri).rsplit_once('@') {
        let password = user_info.rsplit_once(':').map_or(user_info, |(_user, password)| password);
        credentials.push(password.to_owned());
    }
    for (name, value) in uri.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('=')) {
        if CREDENTIAL_PARAMETERS.iter().any(|part| name.to_lowercase().contains(part)) {
            credentials.push(value.to_owned());
        }
    }
    credentials
}

/// True for a key too short to be real. Local servers accept any word, such as `anything`, and redacting
/// that word would damage the story.
pub fn is_placeholder(key: &str) -> bool {
    let shortest_real_key = if key.chars().all(char::is_alphabetic) { 12 } else { 6 };
    key.len() < shortest_real_key
}

fn http_agent(uri: &Uri, timeout: Duration) -> Agent {
    let mut config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(timeout.min(MAX_CONNECT_TIME)))
        .timeout_per_read(Some(timeout))
        .timeout_global(Some(timeout * 10))
        .user_agent(concat!("palimpsest/", env!("CARGO_PKG_VERSION")));
    if is_loopback(uri) {
        config = config.proxy(None);
    }
    if uri.scheme_str() == Some("https") {
        let roots = trusted_roots();
        let roots: RootCerts = roots.iter().map(|root| Certificate::from_der(root).to_owned()).into();
        config = config.tls_config(TlsConfig::builder().root_certs(roots).build());
    }
    config.build().new_agent()
}

/// The system's roots, which include a company's or a home server's own, and Mozilla's for a system that has none.
/// Each is in DER.
pub fn trusted_roots() -> Vec<Vec<u8>> {
    let system = rustls_native_certs::load_native_certs().certs;
    let roots = system.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    roots.map(|root| root.to_vec()).collect()
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

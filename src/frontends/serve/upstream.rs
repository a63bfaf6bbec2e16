//! The model's endpoint, to which requests are forwarded. Nothing in a request can change that address.

use std::error::Error as _;
use std::iter;
use std::time::Duration;

use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use reqwest::redirect::Policy;
use reqwest::{Certificate, Client, RequestBuilder, Response, Url};

use super::redaction::Redactor;
use super::refusal::Refusal;
use crate::llm::endpoint::{self, Endpoint, MAX_CONNECT_TIME};
use crate::{Code, Error, Result};

/// Only these of a client's headers are forwarded. Some gateways obey other headers that would send the
/// request, and the key, elsewhere.
const FORWARDED_HEADERS: [&str; 6] =
    ["anthropic-beta", "anthropic-version", "http-referer", "openai-beta", "x-openrouter-title", "x-title"];

/// Which model is asked.
pub enum ModelChoice {
    /// This one, whichever the client names.
    Always(String),
    /// The client's, and this one if the client names none.
    Fallback(Option<String>),
}

impl ModelChoice {
    /// The model to name in a request, or `None` to leave the request as it is.
    pub fn in_place_of(&self, asked: Option<&str>) -> Option<&str> {
        match self {
            Self::Always(model) => Some(model),
            Self::Fallback(model) if asked.is_none() => model.as_deref(),
            Self::Fallback(_) => None,
        }
    }
}

/// It has no `Debug`, so that its key cannot reach a log by accident.
pub struct Upstream {
    pub model: ModelChoice,
    client: Client,
    completions_url: Url,
    authorization: Option<HeaderValue>,
    timeout: Duration,
}

impl Upstream {
    /// `timeout` is the longest silence to wait for.
    pub fn new(endpoint: &Endpoint, model: ModelChoice, timeout: Duration) -> Result<Self> {
        let unusable = |cause: &dyn std::error::Error| {
            Error::new(Code::NoEndpoint, format!("the endpoint cannot be used: {cause}"))
                .with_hint("a URL looks like http://localhost:8080/v1")
        };
        let completions_url = Url::parse(endpoint.url()).map_err(|cause| unusable(&cause))?;
        let authorization = endpoint.key().map(|key| HeaderValue::try_from(format!("Bearer {key}")));
        let authorization = authorization.transpose().map_err(|cause| unusable(&cause))?;
        let is_https = completions_url.scheme() == "https";
        let roots = if is_https { endpoint::trusted_roots() } else { Vec::new() };
        let client = http_client(endpoint, &roots, timeout).map_err(|cause| unusable(&cause))?;
        Ok(Self { model, client, completions_url, authorization, timeout })
    }

    /// The endpoint's scheme, host and port. The rest of a URL may hold a key.
    pub fn origin(&self) -> String {
        self.completions_url.origin().ascii_serialization()
    }

    pub(super) async fn complete(
        &self,
        body: String,
        client_headers: &HeaderMap,
        redactor: &Redactor,
    ) -> Result<Response, Refusal> {
        let request = self.client.post(self.completions_url.clone());
        let request = request.header(header::CONTENT_TYPE, "application/json").body(body);
        self.send(request, client_headers, redactor).await
    }

    pub(super) async fn list_models(
        &self,
        client_headers: &HeaderMap,
        redactor: &Redactor,
    ) -> Result<Response, Refusal> {
        let mut url = self.completions_url.clone();
        url.set_path(&format!(
            "{}/models",
            self.completions_url.path().trim_end_matches("/chat/completions")
        ));
        self.send(self.client.get(url), client_headers, redactor).await
    }

    async fn send(
        &self,
        request: RequestBuilder,
        client_headers: &HeaderMap,
        redactor: &Redactor,
    ) -> Result<Response, Refusal> {
        let mut headers = HeaderMap::new();
        for (name, value) in client_headers {
            if FORWARDED_HEADERS.contains(&name.as_str()) && !redactor.finds_key(value.as_bytes()) {
                headers.append(name, value.clone());
            }
        }
        if let Some(authorization) = &self.authorization {
            headers.insert(header::AUTHORIZATION, authorization.clone());
        }
        // A compressed answer could not be searched for the key.
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        let response =
            request.headers(headers).send().await.map_err(|cause| self.failure(cause, redactor))?;
        let encoding = response.headers().get(header::CONTENT_ENCODING);
        let fault = if response.status().is_redirection() {
            // If the redirect were relayed, the client would follow it with the chat and the key of `serve`.
            "a redirect, which is never followed; give --url the final address"
        } else if encoding.is_some_and(|encoding| !encoding.as_bytes().eq_ignore_ascii_case(b"identity")) {
            "a compressed body, although it was asked not to"
        } else {
            return Ok(response);
        };
        Err(Refusal::bad_gateway(format!("the model at {} answered with {fault}", self.origin())))
    }

    pub(super) fn failure(&self, error: reqwest::Error, redactor: &Redactor) -> Refusal {
        let (error, origin) = (error.without_url(), self.origin());
        if error.is_timeout() && !error.is_connect() {
            let seconds = self.timeout.as_secs();
            let message =
                format!("the model at {origin} was silent for {seconds} s; --timeout allows it longer");
            return Refusal::new(StatusCode::GATEWAY_TIMEOUT, Code::ModelFailed.as_str(), message);
        }
        let root_cause = iter::successors(error.source(), |&cause| cause.source()).last();
        let cause = root_cause.map_or_else(|| error.to_string(), ToString::to_string);
        let message = if error.is_connect() {
            format!("cannot reach the model at {origin}: {cause}; check that it is running, and check --url")
        } else {
            format!("the answer of the model at {origin} broke off: {cause}")
        };
        Refusal::bad_gateway(redactor.text(&message))
    }
}

fn http_client(endpoint: &Endpoint, roots: &[Vec<u8>], timeout: Duration) -> reqwest::Result<Client> {
    let build = |roots: &[Certificate]| {
        let builder = Client::builder()
            .redirect(Policy::none())
            .connect_timeout(timeout.min(MAX_CONNECT_TIME))
            .read_timeout(timeout)
            .tcp_nodelay(true)
            .tls_certs_only(roots.iter().cloned())
            .user_agent(concat!("palimpsest/", env!("CARGO_PKG_VERSION")));
        if endpoint.is_loopback() { builder.no_proxy().build() } else { builder.build() }
    };
    let mut roots: Vec<Certificate> =
        roots.iter().filter_map(|root| Certificate::from_der(root).ok()).collect();
    // reqwest refuses every root if one is malformed, and a system's store may hold such a one.
    build(&roots).or_else(|_| {
        roots.retain(|root| build(std::slice::from_ref(root)).is_ok());
        build(&roots)
    })
}

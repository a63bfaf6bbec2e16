//! Decides who is answered. Every request passes here, whatever its route.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::App;
use super::connections::LocalAddress;
use super::refusal::{FailureMessage, Refusal};
use crate::markdown::plain::shortened;

const MAX_QUOTED_CHARS: usize = 100;

/// Who may use the server. It has no `Debug`, so that its key cannot reach a log by accident.
pub struct Access {
    pub key: String,
    /// Names by which the server may be reached, beside `localhost` and its addresses. See [`parse_host`].
    pub hosts: Vec<String>,
    /// The web pages that may call it. See [`parse_origin`].
    pub origins: Vec<String>,
}

/// A host's name in lower case, without its port or the brackets of an IPv6 address.
pub fn parse_host(text: &str) -> Result<String, &'static str> {
    let authority = text.trim().parse::<Authority>().ok().filter(|_| !text.contains(['@', '*']));
    let authority = authority.ok_or("a host looks like tower.local, with no http:// and no wildcard")?;
    Ok(authority.host().trim_matches(['[', ']']).to_ascii_lowercase())
}

/// An origin as a browser sends it: in lower case, with no path and no default port.
pub fn parse_origin(text: &str) -> Result<String, &'static str> {
    let text = text.trim().trim_end_matches('/').to_ascii_lowercase();
    match text.split_once("://") {
        Some((scheme, authority)) if parse_host(authority).is_ok() => {
            let default_port = if scheme == "https" { ":443" } else { ":80" };
            Ok(text.strip_suffix(default_port).unwrap_or(&text).to_owned())
        }
        _ => Err("an origin looks like https://chat.example.org, with no path and no wildcard"),
    }
}

pub(super) async fn check(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let response = match app.access.ensure_host(&request).and_then(|()| app.access.origin(request.headers()))
    {
        Err(refusal) => refusal.into_response(),
        Ok(None) => answer_with_key(&app.access, request, next).await,
        // A browser sends no key with a preflight, and the answer tells nothing of the routes.
        Ok(Some(origin)) if is_preflight(&request) => with_cors(preflight(request.headers()), origin),
        Ok(Some(origin)) => with_cors(answer_with_key(&app.access, request, next).await, origin),
    };
    if let Some(FailureMessage(message)) = response.extensions().get() {
        (app.on_failure)(response.status(), &app.redactor.text(message));
    }
    response
}

async fn answer_with_key(access: &Access, request: Request, next: Next) -> Response {
    match access.ensure_key(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    }
}

impl Access {
    /// Stops DNS rebinding: a web page can point its own host name at this machine, and then call the server
    /// as if both had the same origin.
    fn ensure_host(&self, request: &Request) -> Result<(), Refusal> {
        let in_headers = request.headers().get_all(header::HOST).into_iter().map(text_of);
        let hosts: Vec<String> =
            in_headers.chain(request.uri().authority().map(Authority::to_string)).collect();
        let local = request.extensions().get::<LocalAddress>().map(|address| address.0.to_canonical());
        let message = match hosts.iter().find(|host| !self.is_own_host(host, local)) {
            Some(host) => format!(
                "the host `{}` is not allowed; if it is this server's name, start `serve` with --allow-host",
                shortened(host, MAX_QUOTED_CHARS)
            ),
            None if hosts.is_empty() => "the request has no Host header".to_owned(),
            None => return Ok(()),
        };
        Err(Refusal::new(StatusCode::FORBIDDEN, "foreign-host", message))
    }

    fn is_own_host(&self, host: &str, local: Option<IpAddr>) -> bool {
        let Ok(host) = parse_host(host) else { return false };
        let is_own_address = |address: IpAddr| address.is_loopback() || Some(address) == local;
        host == "localhost" || host.parse().is_ok_and(is_own_address) || self.hosts.contains(&host)
    }

    /// The origin of the web page that sent the request, if one did.
    fn origin(&self, headers: &HeaderMap) -> Result<Option<HeaderValue>, Refusal> {
        let own = headers
            .get(header::HOST)
            .and_then(|host| parse_origin(&format!("http://{}", text_of(host))).ok());
        for origin in headers.get_all(header::ORIGIN).into_iter().map(text_of) {
            let is_allowed = |origin: String| self.origins.contains(&origin) || own == Some(origin);
            if !parse_origin(&origin).is_ok_and(is_allowed) {
                let message = format!(
                    "the origin `{}` is not allowed; if you trust that page, start `serve` with --allow-origin",
                    shortened(&origin, MAX_QUOTED_CHARS)
                );
                return Err(Refusal::new(StatusCode::FORBIDDEN, "foreign-origin", message));
            }
        }
        Ok(headers.get(header::ORIGIN).cloned())
    }

    fn ensure_key(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let credentials = headers.get(header::AUTHORIZATION).map(text_of).unwrap_or_default();
        let message = match credentials.split_once(' ') {
            Some((scheme, key)) if scheme.eq_ignore_ascii_case("bearer") => {
                if key.trim().as_bytes().ct_eq(self.key.as_bytes()).into() {
                    return Ok(());
                }
                "the API key is wrong; use the key of `palimpsest serve`, not your model's"
            }
            _ => "the API key is missing; send the key of `palimpsest serve` as `Authorization: Bearer KEY`",
        };
        Err(Refusal::new(StatusCode::UNAUTHORIZED, "invalid_api_key", message))
    }
}

fn text_of(value: &HeaderValue) -> String {
    String::from_utf8_lossy(value.as_bytes()).into_owned()
}

fn is_preflight(request: &Request) -> bool {
    request.method() == Method::OPTIONS
        && request.headers().contains_key(header::ACCESS_CONTROL_REQUEST_METHOD)
}

fn preflight(request_headers: &HeaderMap) -> Response {
    let fixed = [
        ("access-control-allow-methods", "GET, POST"),
        ("access-control-max-age", "600"),
        // Chrome asks for this before a public page may call a local address.
        ("access-control-allow-private-network", "true"),
    ];
    let mut response = (StatusCode::NO_CONTENT, fixed).into_response();
    // A wildcard would not cover `Authorization`.
    let asked = request_headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let allowed = asked.unwrap_or(HeaderValue::from_static("authorization, content-type"));
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_HEADERS, allowed);
    response
}

fn with_cors(mut response: Response, origin: HeaderValue) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
    headers.append(header::VARY, HeaderValue::from_static("origin"));
    response
}

//! An OpenAI-compatible chat endpoint: one request, and what went wrong with it.

use std::io::{BufRead, BufReader, Read};
use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::http::Uri;

use crate::error::{Code, Error, Result};
use crate::markdown::plain;

const MOST_BYTES: u64 = 8 << 20;

/// It has no `Debug` and no `Serialize`, so that its key cannot reach a log by accident.
#[derive(Clone)]
pub struct Endpoint {
    url: String,
    pub model: Option<String>,
    key: Option<String>,
    /// The key, and whatever of the URL may be one.
    credentials: Vec<String>,
    agent: ureq::Agent,
}

#[derive(Debug, Default)]
pub struct Completion {
    pub text: String,
    /// What a model that thinks apart from its answer thought.
    pub reasoning: String,
    /// `stop`, `length` and so on.
    pub finish: Option<String>,
    pub prompt_tokens: Option<u64>,
    pub completion_tokens: Option<u64>,
}

#[derive(Debug)]
pub struct Fault {
    pub message: String,
    pub status: Option<u16>,
    /// Whether the same request may yet succeed.
    pub passing: bool,
    pub retry_after: Option<Duration>,
}

impl Fault {
    pub fn passing(message: impl Into<String>) -> Self {
        Self { message: message.into(), status: None, passing: true, retry_after: None }
    }
}

impl Endpoint {
    /// `patience` is the longest silence; a request may take ten times that in all.
    pub fn new(url: &str, model: Option<String>, key: Option<String>, patience: Duration) -> Result<Self> {
        let refuse = |what: &str| {
            Error::new(Code::NoEndpoint, what)
                .with_hint("a URL looks like http://localhost:8080/v1, and a key is one word")
        };
        let uri =
            url.trim().parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.ok_or_else(|| refuse("the endpoint's URL is not an http or https URL"))?;
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if key.as_ref().is_some_and(|key| !key.chars().all(|c| c.is_ascii_graphic())) {
            return Err(refuse("the key holds a character that no key has"));
        }
        let authority = uri.authority().map(|authority| authority.as_str()).unwrap_or_default();
        let path = match uri.path().trim_end_matches('/').trim_end_matches("/chat/completions") {
            "" if !uri.path().contains("/chat/") => "/v1",
            path => path,
        };
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        let password = authority.rsplit_once('@').and_then(|(user, _)| user.rsplit(':').next());
        let pairs = uri
            .query()
            .into_iter()
            .flat_map(|query| query.split('&'))
            .filter_map(|pair| pair.split_once('='));
        let is_credential = |name: &str| {
            ["key", "token", "secret", "sig", "code"].iter().any(|part| name.to_lowercase().contains(part))
        };
        let values = pairs.filter(|(name, _)| is_credential(name)).map(|(_, value)| value);
        let credentials =
            key.as_deref().into_iter().chain(password).chain(values).filter(|word| !is_stand_in(word));
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_local =
            host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback());
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(patience.min(Duration::from_secs(10))))
            .timeout_per_read(Some(patience))
            .timeout_global(Some(patience * 10))
            .user_agent(concat!("palimpsest/", env!("CARGO_PKG_VERSION")));
        Ok(Self {
            url: format!(
                "{}://{authority}{path}/chat/completions{query}",
                uri.scheme_str().unwrap_or_default()
            ),
            credentials: credentials.map(str::to_owned).collect(),
            agent: if is_local { config.proxy(None) } else { config }.build().new_agent(),
            model,
            key,
        })
    }

    pub fn also_hiding(mut self, key: Option<String>) -> Self {
        self.credentials.extend(key.filter(|key| !is_stand_in(key)));
        self
    }

    /// Text with no key in it. Servers quote keys in their errors.
    pub fn scrubbed(&self, text: &str) -> String {
        self.credentials.iter().fold(text.to_owned(), |text, word| text.replace(word, "[key]"))
    }

    /// Sends one request. `on_text` gets the answer as it comes, and stops it by giving false.
    pub fn send(&self, body: &Value, on_text: &mut dyn FnMut(&str) -> bool) -> Result<Completion, Fault> {
        let mut completion = self.exchange(body, on_text).map_err(|fault| Fault {
            message: plain::shortened(&plain::one_line(&self.scrubbed(&fault.message)), 300),
            ..fault
        })?;
        completion.text = self.scrubbed(&completion.text);
        completion.reasoning = self.scrubbed(&completion.reasoning);
        Ok(completion)
    }

    fn exchange(&self, body: &Value, on_text: &mut dyn FnMut(&str) -> bool) -> Result<Completion, Fault> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let (head, body) = request.send(body.to_string()).map_err(unreached)?.into_parts();
        let header = |name: &str| head.headers.get(name).and_then(|value| value.to_str().ok());
        let mut body = BufReader::new(body.into_reader().take(MOST_BYTES + 1));
        let is_stream = header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream"));
        let read = match head.status.as_u16() {
            200 if is_stream => read_stream(&mut body, on_text),
            200 => read_whole(&mut body, on_text),
            status => {
                let mut bytes = Vec::new();
                let _ = (&mut body).take(64 << 10).read_to_end(&mut bytes);
                let said = serde_json::from_slice(&bytes).ok().and_then(|json| complaint(&json));
                let said = said.unwrap_or_else(|| String::from_utf8_lossy(&bytes).into_owned());
                Err(Fault {
                    message: format!("HTTP {status}: {said}"),
                    status: Some(status),
                    passing: matches!(status, 408 | 429 | 500..),
                    retry_after: header("retry-after").and_then(delay),
                })
            }
        };
        match body.get_ref().limit() {
            0 => Err(Fault { passing: false, ..Fault::passing("the reply is past the limit of 8 MiB") }),
            _ => read,
        }
    }
}

/// Local servers take any word for a key, such as `anything`, and to blank that would maim the story.
fn is_stand_in(key: &str) -> bool {
    key.len() < if key.chars().all(char::is_alphabetic) { 12 } else { 6 }
}

fn unreached(cause: ureq::Error) -> Fault {
    match cause {
        ureq::Error::Timeout(_) => Fault::passing("it timed out"),
        ureq::Error::Io(cause) => Fault::passing(format!("the connection failed: {cause}")),
        ureq::Error::Protocol(_) | ureq::Error::ConnectionFailed => Fault::passing(cause.to_string()),
        _ => Fault { passing: false, ..Fault::passing(cause.to_string()) },
    }
}

/// `Retry-After` is a number of seconds, or a date.
fn delay(header: &str) -> Option<Duration> {
    let seconds = header.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.or_else(|| {
        Some(httpdate::parse_http_date(header).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
    })
}

fn complaint(json: &Value) -> Option<String> {
    let error = json.get("error").filter(|error| !error.is_null())?;
    Some(error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), str::to_owned))
}

fn read_whole(body: &mut impl Read, on_text: &mut dyn FnMut(&str) -> bool) -> Result<Completion, Fault> {
    let (mut bytes, mut completion) = (Vec::new(), Completion::default());
    body.read_to_end(&mut bytes).map_err(|cause| unreached(cause.into()))?;
    on_text(&completion.take_in(&bytes, "message")?);
    Ok(completion)
}

/// Server-sent events, each with one line of data.
fn read_stream(body: &mut impl BufRead, on_text: &mut dyn FnMut(&str) -> bool) -> Result<Completion, Fault> {
    let mut completion = Completion::default();
    for line in body.split(b'\n') {
        let line = line.map_err(|cause| unreached(cause.into()))?;
        match line.strip_prefix(b"data:").map(<[u8]>::trim_ascii) {
            None | Some(b"") => {}
            Some(b"[DONE]") => return Ok(completion),
            Some(data) if !on_text(&completion.take_in(data, "delta")?) => return Ok(completion),
            Some(_) => {}
        }
    }
    if completion.finish.is_some() { Ok(completion) } else { Err(Fault::passing("the reply was cut off")) }
}

impl Completion {
    /// Adds a whole answer or a piece of one, and gives its text.
    fn take_in(&mut self, bytes: &[u8], part: &str) -> Result<String, Fault> {
        let json: Value =
            serde_json::from_slice(bytes).map_err(|_| Fault::passing("the server's answer is not JSON"))?;
        if let Some(said) = complaint(&json) {
            return Err(Fault::passing(said));
        }
        let choice = &json["choices"][0];
        let (said, usage) = (&choice[part], &json["usage"]);
        let text: String = match &said["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().unwrap_or_default().to_owned(),
        };
        self.text += &text;
        self.reasoning +=
            said["reasoning_content"].as_str().or(said["reasoning"].as_str()).unwrap_or_default();
        self.finish = choice["finish_reason"].as_str().map(str::to_owned).or(self.finish.take());
        self.prompt_tokens = usage["prompt_tokens"].as_u64().or(self.prompt_tokens);
        self.completion_tokens = usage["completion_tokens"].as_u64().or(self.completion_tokens);
        Ok(text)
    }
}

//! Serves MCP over streamable HTTP. It keeps no sessions, so each request stands alone.

use std::sync::Arc;

use axum::body::Body;
use axum::http::{Request, Response};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use super::{ServedTools, Server};
use crate::{Result, Vault};

pub struct HttpService(StreamableHttpService<Arc<Server>, NeverSessionManager>);

impl HttpService {
    /// The caller checks each request's host, origin, key and size.
    pub fn new(vault: &Vault, mut tools: ServedTools) -> Result<Self> {
        // A host on standard input was started by the person, so its answers are trusted. Over HTTP, any
        // program could claim that the person had approved a proposal.
        tools.remove_questions();
        let server = Arc::new(Server::new(vault, tools)?);
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(usize::MAX)
            .disable_allowed_hosts();
        Ok(Self(StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config)))
    }

    pub async fn answer(&self, request: Request<Body>) -> Response<Body> {
        self.0.handle(request).await.map(Body::new)
    }
}

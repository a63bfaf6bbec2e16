//! Accepts connections, and limits how many there are and how long each may keep us waiting.

use std::convert::Infallible;
use std::io::{self, IoSlice};
use std::net::IpAddr;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderValue, Method, Request, header};
use axum::response::IntoResponse;
use futures_util::TryFutureExt;
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Sleep, sleep, timeout};

use super::refusal::Refusal;

const MAX_CONNECTIONS: usize = 512;
/// This many connections past the limit are told why they are refused. Any more are only closed.
const MAX_REFUSALS: usize = 64;
const MAX_HEAD_BYTES: usize = 64 << 10;
/// The time to send a request's head. It is also how long a connection may be idle.
const HEAD_TIME_LIMIT: Duration = Duration::from_secs(15);
/// How long a client may leave its answer unread.
const WRITE_TIME_LIMIT: Duration = Duration::from_secs(30);
/// How long a refused client may go on sending, and how long answers may go on once the server is stopped.
const GRACE: Duration = Duration::from_secs(2);
const ACCEPT_RETRY_PAUSE: Duration = Duration::from_millis(50);

/// The server's own address at which a request arrived.
#[derive(Clone, Copy)]
pub struct LocalAddress(pub IpAddr);

/// Serves until the sender of `stopped` is dropped. Every connection has ended when it returns.
pub async fn serve(listener: TcpListener, router: Router, mut stopped: watch::Receiver<()>) {
    let (mut served, mut refused) = (JoinSet::new(), JoinSet::new());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = stopped.changed() => break,
        };
        let Ok((stream, _)) = accepted else {
            // The process is out of file descriptors, until a connection ends.
            sleep(ACCEPT_RETRY_PAUSE).await;
            continue;
        };
        while served.try_join_next().or_else(|| refused.try_join_next()).is_some() {}
        if served.len() < MAX_CONNECTIONS {
            served.spawn(serve_connection(stream, router.clone(), stopped.clone()));
        } else if refused.len() < MAX_REFUSALS {
            refused.spawn(refuse_connection(stream));
        }
    }
    drop(listener);
    let _ = timeout(GRACE, async { while served.join_next().await.is_some() {} }).await;
    served.shutdown().await;
}

fn http_builder(head_time_limit: Duration) -> http1::Builder {
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(head_time_limit).max_header_size(MAX_HEAD_BYTES);
    builder
}

async fn serve_connection(mut stream: TcpStream, router: Router, mut stopped: watch::Receiver<()>) {
    let Ok(address) = stream.local_addr() else { return };
    // Otherwise each small piece of a stream waits until the one before it is acknowledged.
    let _ = stream.set_nodelay(true);
    let routes = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(LocalAddress(address.ip()));
        let (has_body, is_post) = (!request.body().is_end_stream(), request.method() == Method::POST);
        routes.call(request).map_ok(move |mut response| {
            // Only a POST that succeeds is sure to have had its body read. After an unread body hyper may hang
            // up, and a client that was not told would send its next request down the closed connection.
            if has_body && !(is_post && response.status().is_success()) {
                response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            response
        })
    });
    {
        let socket = TokioIo::new(WriteTimeout { stream: &mut stream, deadline: None });
        let mut connection = pin!(http_builder(HEAD_TIME_LIMIT).serve_connection(socket, service));
        tokio::select! {
            _ = connection.as_mut() => {}
            _ = stopped.changed() => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
                return;
            }
        }
    }
    close(stream).await;
}

async fn refuse_connection(mut stream: TcpStream) {
    let service = service_fn(|_: Request<Incoming>| {
        let refusal = Refusal::overloaded(&format!("{MAX_CONNECTIONS} connections"));
        std::future::ready(Ok::<_, Infallible>(refusal.into_response()))
    });
    let connection =
        http_builder(GRACE).keep_alive(false).serve_connection(TokioIo::new(&mut stream), service);
    let _ = connection.await;
    close(stream).await;
}

/// Discards what the client still sends. Closing with unread input resets the connection, and a client
/// that was refused in the middle of its body would never read why.
async fn close(mut stream: TcpStream) {
    let _ = stream.shutdown().await;
    let _ = timeout(GRACE, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}

/// A socket whose writes fail once the client has taken nothing for [`WRITE_TIME_LIMIT`].
struct WriteTimeout<'a> {
    stream: &'a mut TcpStream,
    deadline: Option<Pin<Box<Sleep>>>,
}

impl AsyncRead for WriteTimeout<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for WriteTimeout<'_> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut *self.stream).poll_write_vectored(context, slices);
        if written.is_ready() {
            self.deadline = None;
            return written;
        }
        ready!(self.deadline.get_or_insert_with(|| Box::pin(sleep(WRITE_TIME_LIMIT))).as_mut().poll(context));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_shutdown(context)
    }
}

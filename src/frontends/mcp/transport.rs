//! Lines of JSON-RPC, with a limit on the size of a message.

use std::sync::Arc;
use std::time::Duration;

use rmcp::service::RoleServer;
use rmcp::transport::async_rw::AsyncRwTransport;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream};
use tokio::task::JoinHandle;

const MOST_BYTES: usize = 8 << 20;
const INVALID_REQUEST: &str = "Invalid request";

/// Calls wait here in order of arrival, where no time limit applies as it does at the campaign's lock.
pub type Queue = Arc<tokio::sync::Mutex<()>>;
type Transport = AsyncRwTransport<RoleServer, DuplexStream, DuplexStream>;

/// The transport, and the task that ends when all that was sent has been written.
pub fn limited(
    mut input: impl AsyncRead + Send + Unpin + 'static,
    mut output: impl AsyncWrite + Send + Unpin + 'static,
    queue: Queue,
) -> (Transport, JoinHandle<std::io::Result<()>>) {
    let (mut arriving, received) = tokio::io::duplex(64 << 10);
    // rmcp gives up on waiting calls soon after the input ends, so it hears of that only once there are none.
    tokio::spawn(async move {
        let _ = tokio::io::copy(&mut input, &mut arriving).await;
        loop {
            tokio::time::sleep(Duration::from_millis(20)).await;
            if queue.try_lock().is_ok() {
                break;
            }
        }
    });
    let (sent, pending) = tokio::io::duplex(64 << 10);
    let writing = tokio::spawn(async move {
        let mut lines = BufReader::new(pending).lines();
        while let Some(line) = lines.next_line().await? {
            output.write_all((naming_the_limit(line) + "\n").as_bytes()).await?;
            output.flush().await?;
        }
        Ok(())
    });
    (AsyncRwTransport::new_server(received, sent).with_max_line_length(MOST_BYTES), writing)
}

/// rmcp refuses an oversized request with two bare words. No other such refusal has an id.
fn naming_the_limit(line: String) -> String {
    let refusal = line.contains(INVALID_REQUEST).then(|| serde_json::from_str::<Value>(&line).ok()).flatten();
    match refusal.filter(|sent| sent["error"]["message"] == INVALID_REQUEST && !sent["id"].is_null()) {
        Some(mut refusal) => {
            refusal["error"]["message"] = "the message is past the limit of 8 MiB; send it in parts".into();
            refusal.to_string()
        }
        None => line,
    }
}

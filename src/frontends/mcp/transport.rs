//! Connects rmcp to a pair of blocking streams that carry one JSON-RPC message to a line.
//!
//! tokio's own stdin and stdout hand every read, write and flush to a thread pool. Here one thread reads,
//! and the runtime's thread writes, so a request changes threads only once.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::thread;
use std::time::Duration;

use memchr::memmem;
use rmcp::service::RoleServer;
use rmcp::transport::async_rw::AsyncRwTransport;
use serde_json::Value;
use tokio::io::{AsyncWrite, AsyncWriteExt, DuplexStream, duplex};
use tokio::runtime::Handle;
use tokio::sync::Mutex;
use tokio::time::sleep;

const MESSAGE_LIMIT_BYTES: usize = 8 << 20;
/// The most input to read ahead. A client may send this much before it reads its first answer.
const READ_AHEAD_BYTES: usize = 16 << 20;
const READ_BUFFER_BYTES: usize = 64 << 10;
const IDLE_CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// rmcp's whole error message for a request that is too long.
const INVALID_REQUEST: &str = "Invalid request";

/// Requests wait for this lock in order of arrival. Unlike the campaign's lock, it has no time limit.
pub type RequestQueue = Arc<Mutex<()>>;

/// Starts reading `input`, and returns the transport. Call it from inside the runtime.
pub fn connect<W: Write + Send + Unpin + 'static>(
    input: impl Read + Send + 'static,
    output: W,
    queue: RequestQueue,
) -> AsyncRwTransport<RoleServer, DuplexStream, BlockingWriter<W>> {
    let (mut pipe_writer, pipe_reader) = duplex(READ_AHEAD_BYTES);
    let runtime = Handle::current();
    // The thread is never joined, because nothing can cancel a blocking read.
    thread::spawn(move || {
        let _ = copy_input(input, &mut pipe_writer, &runtime);
        runtime.spawn(close_when_idle(pipe_writer, queue));
    });
    AsyncRwTransport::new_server(pipe_reader, BlockingWriter(output))
        .with_max_line_length(MESSAGE_LIMIT_BYTES)
}

/// Copies `input` to `pipe` until it ends.
fn copy_input(input: impl Read, pipe: &mut DuplexStream, runtime: &Handle) -> io::Result<()> {
    let mut input = BufReader::with_capacity(READ_BUFFER_BYTES, input);
    loop {
        let bytes = match input.fill_buf() {
            Ok([]) => return Ok(()),
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            Err(cause) => return Err(cause),
        };
        runtime.block_on(pipe.write_all(bytes))?;
        let length = bytes.len();
        input.consume(length);
    }
}

/// rmcp abandons waiting requests soon after its input ends, so the pipe stays open until none is waiting.
async fn close_when_idle(pipe: DuplexStream, queue: RequestQueue) {
    loop {
        sleep(IDLE_CHECK_INTERVAL).await;
        if queue.try_lock().is_ok() {
            break;
        }
    }
    drop(pipe);
}

/// Writes rmcp's messages straight to a blocking stream.
pub struct BlockingWriter<W>(W);

impl<W: Write> BlockingWriter<W> {
    /// rmcp buffers whole messages, and this writer accepts all that it is given, so `lines` never holds part
    /// of a message.
    fn write_lines(&mut self, lines: &[u8]) -> io::Result<()> {
        if memmem::find(lines, INVALID_REQUEST.as_bytes()).is_none() {
            return self.0.write_all(lines);
        }
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            match explain_size_error(line) {
                Some(message) => self.0.write_all(format!("{message}\n").as_bytes())?,
                None => self.0.write_all(line)?,
            }
        }
        Ok(())
    }
}

impl<W: Write + Unpin> AsyncWrite for BlockingWriter<W> {
    fn poll_write(mut self: Pin<&mut Self>, _: &mut Context<'_>, lines: &[u8]) -> Poll<io::Result<usize>> {
        self.write_lines(lines)?;
        Poll::Ready(Ok(lines.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(self.0.flush())
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}

/// If `line` is rmcp's refusal of a request that is too long, returns it with a message that names the limit.
/// rmcp's other "Invalid request" errors have no id.
fn explain_size_error(line: &[u8]) -> Option<Value> {
    let mut response: Value = serde_json::from_slice(line).ok()?;
    if response["error"]["message"] != INVALID_REQUEST || response["id"].is_null() {
        return None;
    }
    response["error"]["message"] = "the message is past the limit of 8 MiB; send it in parts".into();
    Some(response)
}

//! Waits for a file that another program has open.
//!
//! On Windows, and on a Windows share, such a file may refuse to be read, replaced or removed. A virus
//! scanner, an indexer or a sync service lets go in a moment. A word processor does not.

use std::time::Duration;
use std::{error, fmt, io, thread};

/// The pauses between tries, in milliseconds. They add up to two seconds.
const PAUSES: [u64; 12] = [5, 10, 20, 40, 75, 100, 150, 200, 300, 300, 400, 400];

/// The cause of an error for which [`retry`] has waited in vain.
#[derive(Debug)]
struct StillInUse;

impl fmt::Display for StillInUse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("another program seems to have it open")
    }
}

impl error::Error for StillInUse {}

/// Repeats `attempt` while it finds a file in use. If that lasts, the error is of the kind `ResourceBusy`.
pub fn retry<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let mut pauses = PAUSES.into_iter();
    loop {
        match attempt() {
            Err(cause) if is_worth_waiting_for(&cause) => match pauses.next() {
                Some(pause) => thread::sleep(Duration::from_millis(pause)),
                None => return Err(io::Error::new(io::ErrorKind::ResourceBusy, StillInUse)),
            },
            outcome => return outcome,
        }
    }
}

fn is_worth_waiting_for(cause: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    if cfg!(windows) && matches!(cause.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION)) {
        return true;
    }
    // One retry may run inside another, and the waits must not multiply.
    let has_waited = cause.get_ref().is_some_and(|inner| inner.is::<StillInUse>());
    cause.kind() == io::ErrorKind::ResourceBusy && !has_waited
}

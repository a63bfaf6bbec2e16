//! Every command as a struct, and the results that they return. Pass one to [`Vault::run`](crate::Vault::run).

pub use crate::commands::files::public::*;
pub use crate::commands::history::public::*;
pub use crate::commands::knowledge::public::*;
pub use crate::commands::look::public::*;
pub use crate::commands::people::public::*;
pub use crate::commands::receipt::{Decision, Decisions, FollowUp, Receipt, WriteStatus};
pub use crate::commands::threads::public::*;
pub use crate::commands::typed::{Command, WithOptions};
pub use crate::commands::world::public::*;

//! The memory of a role-playing campaign that lives in a folder of Obsidian notes.
//!
//! Open a [`Vault`], ask it for a [`Context`] to give a narrator, and record what happens with
//! [`Vault::run`]. A write changes only the bytes that it means to, and can be undone; no read
//! shows a secret to anyone but the GM.
//!
//! ```
//! use palimpsest::Vault;
//!
//! let vault = Vault::open("campaigns/seagate")?;
//! let brief = vault.context("I ask the component dealer about the token", 2000)?;
//! assert!(brief.text.contains("Marlena"));
//! # Ok::<(), palimpsest::Error>(())
//! ```
#![cfg_attr(feature = "internals", allow(missing_docs))]

pub mod command;
mod commands;
mod engine;
mod error;
#[cfg(feature = "cli")]
mod frontends;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
#[cfg(feature = "llm")]
#[doc(hidden)]
pub mod llm;
mod markdown;
mod model;
mod search;
mod storage;
mod vault;

pub use commands::look::search::Hit;
pub use commands::look::tools::{Tool, tools};
pub use commands::shared::brief::{Choice, Context};
pub use engine::visibility::Audience;
pub use error::{Caller, Code, Error, Problem, Result, Severity};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use frontends::cli;
pub use model::moment::Moment;
pub use model::{EventId, NotePath};
pub use vault::{Entity, FileOptions, Options, Reply, Vault};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

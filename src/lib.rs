//! The memory of a role-playing campaign that lives in a folder of Obsidian notes.
//!
//! Open a [`Vault`], ask it for a [`Context`] to give a narrator, and record what happens with
//! [`Vault::call`]. A write changes only the bytes that it means to, and can be undone; no read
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

mod adopt;
mod change;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod context;
mod draft;
mod error;
mod exchange;
mod history;
mod index;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
#[cfg(feature = "mcp")]
mod mcp;
mod moment;
#[cfg(feature = "narrator")]
mod narrator;
mod note;
mod reads;
mod registry;
mod store;
mod story;
mod tokens;
mod tool;
mod tools;
mod vault;
mod view;

pub use context::{Choice, Context};
pub use error::{Code, Error, Problem, Result, Severity};
pub use moment::Moment;
pub use reads::search::Hit;
pub use registry::{Tool, tools};
pub use vault::{Entity, FileOptions, Options, Reply, Vault};
pub use view::Audience;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

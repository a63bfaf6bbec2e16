//! What `doctor` found, and how it is printed.

use serde::Serialize;

use crate::engine::command::Render;
use crate::error::{Error, Problem, Severity};
use crate::markdown::plain::count_with_noun;
use crate::model::vocabulary::vocabulary;
use crate::vault::Reply;
use crate::vault::files::reply_with;

vocabulary! {
    /// A part of the set-up. The report lists them in this order.
    Topic {
        Campaign "campaign", Settings "settings", Notes "notes", Cache "cache", Git "git", Sync "sync", Model "model",
    }
}

vocabulary! {
    /// An error stops Palimpsest from working. A warning does not, but may cost something later.
    Health { Ok "ok", Warning "warning", Error "error" }
}

#[derive(Debug, Serialize)]
pub struct Finding {
    topic: Topic,
    status: Health,
    message: String,
    /// How to mend it. It is empty if nothing is wrong.
    fix: String,
}

impl Finding {
    pub fn ok(topic: Topic, message: impl Into<String>) -> Self {
        Self { topic, status: Health::Ok, message: message.into(), fix: String::new() }
    }

    pub fn warning(topic: Topic, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { topic, status: Health::Warning, message: message.into(), fix: fix.into() }
    }

    pub fn error(topic: Topic, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Health::Error, ..Self::warning(topic, message, fix) }
    }

    pub fn from_error(topic: Topic, error: &Error) -> Self {
        Self::error(topic, error.message_with_place(), error.hint().unwrap_or_default())
    }

    pub(super) fn from_problem(topic: Topic, problem: &Problem) -> Self {
        let status = if problem.severity == Severity::Error { Health::Error } else { Health::Warning };
        let message = format!("{}:{}: {}", problem.path, problem.line, problem.message);
        Self { topic, status, message, fix: problem.fix.clone() }
    }
}

#[derive(Debug, Serialize)]
pub struct Report {
    version: &'static str,
    findings: Vec<Finding>,
}

impl Report {
    pub fn reply(mut findings: Vec<Finding>) -> Reply {
        findings.sort_by_key(|finding| finding.topic);
        reply_with(&Self { version: env!("CARGO_PKG_VERSION"), findings })
    }

    fn count(&self, status: Health) -> u64 {
        self.findings.iter().filter(|finding| finding.status == status).count() as u64
    }
}

impl Render for Report {
    fn text(&self) -> String {
        let mut text = format!("Palimpsest {}\n\n", self.version);
        for Finding { topic, status, message, fix } in &self.findings {
            text += &format!("{:8} {:9} {message}\n", status.as_str(), topic.as_str());
            if !fix.is_empty() {
                text += &format!("{:18} → {fix}\n", "");
            }
        }
        let (errors, warnings) = (self.count(Health::Error), self.count(Health::Warning));
        if errors + warnings == 0 {
            return text + "\nNothing to mend.";
        }
        text + &format!("\n{}, {}.", count_with_noun(errors, "error"), count_with_noun(warnings, "warning"))
    }

    fn failed(&self) -> bool {
        self.count(Health::Error) > 0
    }
}

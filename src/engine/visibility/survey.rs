//! Lists what the notes hide and by which rule, and the "near misses": what sounds secret but is public.

use std::ops::Range;

use serde::Serialize;

use super::{Campaign, View};
use crate::markdown::fields::Key;
use crate::markdown::outline::any_span_contains;
use crate::markdown::secret::{self, SecretMarkup};
use crate::markdown::{Note, lines, link, plain};
use crate::model::identity::{self, HiddenBy, Identity};
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, NotePath, Property};
use crate::search::Row;

/// The rule of a link to a secret note: the link is removed, but the narrator still reads its label.
const LINK_LABEL_RULE: &str = "words-of-a-link-to-a-secret";
const MAX_QUOTE_CHARS: usize = 80;

/// A place in a note that is hidden, or that sounds as if it should be.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SecretPlace {
    /// The note's file, relative to the campaign.
    pub path: NotePath,
    /// Counted from 1.
    pub line: usize,
    /// What hides it, such as `secret-heading`. For a near miss, what sounds secret, such as `heading`.
    pub rule: &'static str,
    /// The start of the text there.
    pub text: String,
}

/// What the notes hide, and what they seem to hide but do not.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SecretsReport {
    /// What only the GM sees.
    pub secrets: Vec<SecretPlace>,
    /// What sounds secret, and is read by the narrator.
    pub near_misses: Vec<SecretPlace>,
}

impl View<'_> {
    /// Surveys the notes that pass `test`. Anyone but the GM gets an empty report.
    pub fn survey_secrets(&self, test: impl Fn(&Row) -> bool) -> SecretsReport {
        if !self.is_gm() {
            return SecretsReport::default();
        }
        survey(self.campaign, self.rows().filter(|row| test(row)))
    }

    /// Returns the public headings, labels, properties, tags and folders that sound secret. Links to
    /// secret notes are left out, since listing one would show that the secret exists.
    pub fn near_misses(&self, test: impl Fn(&Row) -> bool) -> Vec<SecretPlace> {
        let mut near_misses = survey(self.campaign, self.rows().filter(|row| test(row))).near_misses;
        near_misses.retain(|place| place.rule != LINK_LABEL_RULE);
        near_misses
    }
}

fn survey<'a>(campaign: &Campaign, rows: impl Iterator<Item = &'a Row>) -> SecretsReport {
    let mut report = SecretsReport::default();
    for row in rows {
        let Some(file) = campaign.file_of(row) else { continue };
        let identity = campaign.identity(row, &file.note);
        let secret_spans = identity.secrets.iter().map(|secret| secret.span.clone()).collect();
        NoteSurvey { campaign, row, note: &file.note, identity: &identity, secret_spans }.add_to(&mut report);
    }
    report
}

struct NoteSurvey<'a> {
    campaign: &'a Campaign,
    row: &'a Row,
    note: &'a Note,
    identity: &'a Identity,
    secret_spans: Vec<Range<usize>>,
}

impl NoteSurvey<'_> {
    fn add_to(&self, report: &mut SecretsReport) {
        if let Some(hidden) = &self.identity.hidden_by {
            report.secrets.push(self.hidden_note(hidden));
            return;
        }
        self.add_path_and_tags(&mut report.near_misses);
        self.add_properties(report);
        self.add_secret_spans(&mut report.secrets);
        self.add_links(report);
        self.add_headings(&mut report.near_misses);
        self.add_callouts_and_labels(&mut report.near_misses);
    }

    fn hidden_note(&self, hidden: &HiddenBy) -> SecretPlace {
        let name = &self.identity.name;
        match hidden {
            HiddenBy::Folder => self.place(1, "secret-folder", name),
            HiddenBy::Symlink => self.place(1, "symlink-to-secret", name),
            HiddenBy::Property(key) => {
                self.place(self.note.line_of(key), "secret-note", &format!("{name} (by `{key}`)"))
            }
            HiddenBy::Line { key, span } => {
                self.place_in_body(span.start, "secret-note", &format!("{name} (by `{key}`)"))
            }
        }
    }

    fn add_path_and_tags(&self, near_misses: &mut Vec<SecretPlace>) {
        let (row, rules) = (self.row, &self.campaign.settings().secrets);
        let sounds_secret = |name: &str| rules.is_near_miss(name) || rules.is_secret_heading(name);
        if let Some(folder) = ancestors(&row.path).find(|folder| sounds_secret(last_part(folder))) {
            near_misses.push(self.place(1, "folder", folder));
        }
        for tag in self.identity.tags.iter().filter(|tag| sounds_secret(tag)) {
            near_misses.push(self.place(self.note.line_of(Property::Tags.key()), "tag", tag));
        }
        if identity::is_prep(row.kind, row.id()) && rules.is_undecided(row.id()) {
            near_misses.push(self.place(1, "note", &row.path));
        }
    }

    fn add_properties(&self, report: &mut SecretsReport) {
        let rules = &self.campaign.settings().secrets;
        for (key, value) in self.note.fields() {
            let place = |rule| self.place(self.note.line_of(key), rule, key);
            if rules.is_secret_property(key) {
                report.secrets.push(place("secret-property"));
            } else if self.campaign.redact_property(&self.row.path, key, value).as_ref() != Some(value) {
                report.secrets.push(place("holds-or-names-a-secret"));
            } else if rules.is_near_miss(key) && self.row.kind != Kind::Fact {
                // A fact is exempt because its usual property `confidential` sounds secret.
                report.near_misses.push(place("property"));
            }
        }
    }

    fn add_secret_spans(&self, secrets: &mut Vec<SecretPlace>) {
        for secret in &self.identity.secrets {
            let (rule, quoted) = match secret.rule {
                SecretMarkup::Section => ("secret-heading", &secret.marker),
                SecretMarkup::Callout => ("secret-callout", &secret.span),
                SecretMarkup::Label => ("secret-label", &secret.span),
                SecretMarkup::Comment => ("comment", &secret.span),
                SecretMarkup::InlineProperty => ("secret-property", &secret.span),
                SecretMarkup::Divider => ("divider", &secret.span),
                SecretMarkup::PairedComments => ("paired-comments", &secret.span),
                SecretMarkup::Html => ("secret-html", &secret.span),
                SecretMarkup::BbCode => ("secret-bbcode", &secret.span),
                SecretMarkup::Fence => ("secret-block", &secret.span),
                SecretMarkup::Spoiler => ("spoiler", &secret.span),
                SecretMarkup::Brackets => ("secret-in-brackets", &secret.span),
                SecretMarkup::Remark => ("secret-remark", &secret.span),
                SecretMarkup::TableCell => ("secret-column", &secret.span),
                SecretMarkup::Footnote => ("footnote-not-cited-in-public", &secret.span),
                SecretMarkup::FlaggedSection => ("flagged-section", &secret.span),
            };
            let is_empty_cell = secret.rule == SecretMarkup::TableCell
                && !self.note.body()[quoted.clone()].contains(char::is_alphanumeric);
            if is_empty_cell {
                continue;
            }
            secrets.push(self.place_in_body(secret.span.start, rule, &self.note.body()[quoted.clone()]));
        }
    }

    fn add_links(&self, report: &mut SecretsReport) {
        let body = self.note.body();
        for link in link::find(body).iter().filter(|link| self.is_public_prose(link.span.start)) {
            let source = &body[link.span.clone()];
            if self.campaign.redact_prose(&self.row.path, source) == source {
                continue;
            }
            if link.embed {
                report.secrets.push(self.place_in_body(link.span.start, "embed-of-a-secret", source));
            } else {
                report.near_misses.push(self.place_in_body(link.span.start, LINK_LABEL_RULE, source));
            }
        }
    }

    fn add_headings(&self, near_misses: &mut Vec<SecretPlace>) {
        let rules = &self.campaign.settings().secrets;
        for heading in &self.note.outline().headings {
            if self.is_public_prose(heading.span.start) && rules.is_near_miss(&heading.title) {
                near_misses.push(self.place_in_body(heading.span.start, "heading", &heading.title));
            }
        }
    }

    fn add_callouts_and_labels(&self, near_misses: &mut Vec<SecretPlace>) {
        let rules = &self.campaign.settings().secrets;
        for (line_start, line) in lines(self.note.outline().with_comments_blanked(self.note.body())) {
            if !self.is_public_prose(line_start) {
                continue;
            }
            if let Some((kind, title)) = secret::callout(line) {
                let callout = format!("{kind} {title}");
                if rules.is_near_miss(&callout) {
                    near_misses.push(self.place_in_body(line_start, "callout", &callout));
                }
            }
            for (label, span) in secret::labels(line) {
                if self.is_public_prose(line_start + span.start) && rules.is_near_miss(label) {
                    near_misses.push(self.place_in_body(line_start, "label", label));
                }
            }
        }
    }

    /// True if an offset in the body is neither in a secret part nor in code.
    fn is_public_prose(&self, offset: usize) -> bool {
        !any_span_contains(&self.secret_spans, offset) && !self.note.outline().in_code(offset)
    }

    fn place(&self, line: usize, rule: &'static str, text: &str) -> SecretPlace {
        let text = plain::shortened(&plain::one_line(text), MAX_QUOTE_CHARS);
        SecretPlace { path: self.row.path.clone(), line, rule, text }
    }

    fn place_in_body(&self, offset: usize, rule: &'static str, text: &str) -> SecretPlace {
        self.place(self.note.line_at(self.note.body_start() + offset), rule, text)
    }
}

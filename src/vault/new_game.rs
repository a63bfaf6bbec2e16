//! Sets a game up from what `init` was told: its kind, its premise and its PC.

use std::fs;

use serde_json::json;

use super::Vault;
use crate::commands::files::reports::WriteStatus;
use crate::engine::story::premise::PREMISE_NOTE;
use crate::error::{Code, Error, Result};
use crate::markdown::{Note, edit, literal};
use crate::model::Kind;
use crate::model::settings::{Policy, SETTINGS_FILE};
use crate::storage::change::Actor;
use crate::storage::disk::RealDisk;
use crate::storage::scaffold;

/// The answers given to `init`. Whatever is left out stays as the campaign has it.
#[derive(Debug, Default, PartialEq)]
pub struct NewGame {
    pub is_solo: Option<bool>,
    pub premise: Option<String>,
    pub tone: Option<String>,
    pub limits: Vec<String>,
    pub pc: Option<String>,
}

/// What was set up.
#[derive(Default)]
pub struct GameReport {
    /// The paths that were written.
    pub files: Vec<String>,
    /// A sentence for each thing that was set up.
    pub lines: Vec<String>,
}

impl GameReport {
    pub fn status(&self) -> WriteStatus {
        WriteStatus::new(!self.lines.is_empty(), false)
    }
}

impl Vault {
    /// An error leaves the policy and the premise unwritten, so the same call can be mended and made again.
    pub(crate) fn set_up_game(&self, game: &NewGame) -> Result<GameReport> {
        if self.actor == Actor::Agent {
            return Err(Error::new(Code::Forbidden, "an agent cannot set a game up")
                .with_hint("the player chooses the policy and the limits"));
        }
        let premise = self.new_premise_note(game)?;
        let mut report = GameReport::default();
        if let Some(name) = &game.pc {
            self.add_focal_pc(name, &mut report)?;
        }
        if let Some(text) = premise {
            let path = format!("canon/{PREMISE_NOTE}.md");
            scaffold::make_folder(&RealDisk, &self.root.join("canon"))?;
            scaffold::write_file(&RealDisk, &self.root.join(&path), None, &text)?;
            report.lines.push(format!("Every brief opens with {path}, which you can edit."));
            report.files.push(path);
        }
        if let Some(is_solo) = game.is_solo {
            self.set_policy(is_solo, &mut report)?;
        }
        Ok(report)
    }

    /// The text of the premise's note, or `None` if there is nothing to put in it.
    fn new_premise_note(&self, game: &NewGame) -> Result<Option<String>> {
        if game.premise.is_none() && game.tone.is_none() && game.limits.is_empty() {
            return Ok(None);
        }
        self.with_view(|view| {
            if let Some(path) = view.premise_path() {
                return Err(Error::new(Code::PathTaken, "the campaign has a premise already")
                    .in_file(path)
                    .with_hint("edit that note; its sections are Premise, Tone and Limits"));
            }
            let rules = &view.settings().secrets;
            let prose =
                |text: &Option<String>| literal::paragraphs(text.as_deref().unwrap_or_default(), rules);
            let bullet =
                |limit: &String| format!("- {}", literal::without_secrets("- ", literal::line(limit), rules));
            let limits = game.limits.iter().map(bullet).collect::<Vec<_>>().join("\n");
            let mut text = "---\npinned: true\n---\n\n# Premise\n".to_owned();
            for (title, words) in
                [("Premise", prose(&game.premise)), ("Tone", prose(&game.tone)), ("Limits", limits)]
            {
                text += &format!("\n{}\n", format!("## {title}\n{words}").trim_end());
            }
            Ok(Some(text))
        })
    }

    fn add_focal_pc(&self, name: &str, report: &mut GameReport) -> Result<()> {
        let find = || self.with_view(|view| view.resolve_whole_name(name, &[Kind::Pc]));
        let is_new = find()?.is_none();
        let mut calls = vec![json!({"tool": "set_scene", "args": {"enter": [name], "focus": name}})];
        if is_new {
            calls.insert(0, json!({"tool": "create_entity", "args": {"type": "pc", "name": name}}));
        }
        self.call("apply", json!({"calls": calls}))
            .map_err(|error| error.during("the PC cannot be added"))?;
        if let Some(pc) = find()? {
            report.lines.push(format!("The story follows {} ({}).", pc.name, pc.path));
            report.files.extend(is_new.then(|| pc.path.to_string()));
        }
        Ok(())
    }

    /// Switches between `solo` and `automatic`. A group game that has a stricter policy keeps it.
    fn set_policy(&self, is_solo: bool, report: &mut GameReport) -> Result<()> {
        let was_solo = self.with_view(|view| Ok(view.settings().policy == Policy::Solo))?;
        if is_solo != was_solo {
            let path = self.root.join(SETTINGS_FILE);
            let old = fs::read_to_string(&path).map_err(|cause| Error::io("read", SETTINGS_FILE, &cause))?;
            let policy = if is_solo { Policy::Solo } else { Policy::Automatic };
            let new = edit::set_property(&Note::parse(old.clone()), "policy", Some(&policy.into()))?;
            scaffold::write_file(&RealDisk, &path, Some(&old), new.text())?;
            let meaning = if is_solo {
                "changes apply at once, and you can undo them"
            } else {
                "weightier changes wait for you"
            };
            report.lines.push(format!("The policy is {policy}: a model's {meaning}."));
            report.files.push(SETTINGS_FILE.to_owned());
        }
        Ok(())
    }
}

//! Whatever goes wrong at any step of a commit, the notes are all old or all new, or a conflict is
//! reported. No text that a person wrote is ever lost.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, OnceLock};

use palimpsest::{Error, Reply, Vault};
use serde_json::json;

use crate::power::*;
use crate::support::*;

const ANA: &str = "npcs/ana.md";
const BO: &str = "npcs/bo.md";
const TYPED: &str = "Typed by hand.\n";
/// The number of different outcomes that [`Fragile::lose_power`] can have.
const POWER_CUT_OUTCOMES: usize = 24;

type Notes = BTreeMap<String, String>;
type Verdict = Result<(), String>;

fn table() -> Table {
    let ana = "---\nrole: cook\n---\n# Ana\n\nKin of [[bo]].\n";
    Table::with(&[
        (ANA, ana),
        (BO, "# Bo\n\nBo's own words.\n"),
        ("places/inn.md", "Run by [[bo]].\n"),
        (".palimpsest/lock", ""),
        (".palimpsest/.gitignore", "*\n"),
    ])
}

fn open_on(table: &Table, disk: &Arc<Fragile>) -> Vault {
    Vault::open_with(&table.root, options().disk(disk.clone())).unwrap()
}

/// Edits two files, makes one and removes one, in two folders, and starts the ledger.
fn commit(table: &Table, disk: &Arc<Fragile>) -> Result<Reply, Error> {
    let rename = json!({"tool": "rename_entity", "args": {"name": "bo", "new": "Cy"}});
    let retrain = json!({"tool": "update_entity", "args": {"name": "ana", "set": {"role": "smith"}}});
    open_on(table, disk).call("apply", json!({"calls": [rename, retrain]}))
}

/// Returns the notes, without any temporary file that a power cut left behind.
fn notes(table: &Table) -> Notes {
    table.notes().into_iter().filter(|(path, _)| !path.ends_with(".tmp")).collect()
}

/// What an undisturbed [`commit`] does on one kind of disk, to compare the disturbed ones with.
struct Trial {
    quirks: Quirks,
    old: Notes,
    new: Notes,
    steps: usize,
    syncs: usize,
}

impl Trial {
    fn new(quirks: Quirks) -> Self {
        let table = table();
        let (old, disk) = (notes(&table), Fragile::over(&table.root, quirks));
        commit(&table, &disk).unwrap();
        let (steps, syncs) = disk.counts();
        Self { quirks, old, new: notes(&table), steps, syncs }
    }

    /// Commits on a disk that refuses each step for which `fails` is true. The flag is true if it succeeded.
    fn failing(&self, fails: impl Fn(usize) -> bool + Send + 'static) -> (Table, Arc<Fragile>, bool) {
        let table = table();
        let disk = Fragile::over(&table.root, self.quirks);
        disk.before_each_step(move |step| if fails(step) { full_disk() } else { Ok(()) });
        let succeeded = commit(&table, &disk).is_ok();
        (table, disk, succeeded)
    }

    /// Runs the next command on a healthy disk. Returns whether the event is in the log, and the warnings.
    fn recover(table: &Table) -> (bool, Vec<String>) {
        let log =
            open_on(table, &Fragile::over(&table.root, Quirks::default())).call("log", json!({})).unwrap();
        assert!(!table.root.join(".palimpsest/journal").exists());
        (!log.json["events"][0].is_null(), log.warnings.iter().map(ToString::to_string).collect())
    }

    /// After recovery the notes must agree with the log, and a commit that reported success must be in it.
    fn verify(&self, table: &Table, succeeded: bool) -> Verdict {
        let (is_logged, warnings) = Self::recover(table);
        let expected = if is_logged { &self.new } else { &self.old };
        if notes(table) == *expected && (is_logged || !succeeded) {
            return Ok(());
        }
        Err(format!("succeeded {succeeded}, logged {is_logged}, {warnings:?}\n{:#?}", notes(table)))
    }

    /// Cuts the power before each step in turn, once for each outcome.
    fn power_cuts(&self, outcomes: impl Iterator<Item = usize> + Clone) -> Verdict {
        for (cut, outcome) in
            (0..=self.steps).rev().flat_map(|cut| outcomes.clone().map(move |outcome| (cut, outcome)))
        {
            let (table, disk, succeeded) = self.failing(move |step| step >= cut);
            disk.lose_power(outcome);
            self.verify(&table, succeeded)
                .map_err(|failure| format!("cut at {cut}, outcome {outcome}: {failure}"))?;
        }
        Ok(())
    }

    /// Lets `outsider` act before each step in turn. The commit then goes on, or its process dies.
    fn with_outsider(&self, outsider: fn(&Path), in_git: bool) -> Verdict {
        let fresh = || {
            let table = table();
            if in_git {
                table.commit("Start");
            }
            table
        };
        let (before, after) = (fresh(), fresh());
        commit(&after, &Fragile::over(&after.root, self.quirks)).unwrap();
        let [old, new] = [before, after].map(|table| {
            outsider(&table.root);
            notes(&table)
        });
        // Step 0 comes before the notes are read, so an edit there is simply an earlier one.
        for (chosen_step, dies) in
            (1..self.steps).flat_map(|chosen_step| [(chosen_step, false), (chosen_step, true)])
        {
            let table = fresh();
            let disk = Fragile::over(&table.root, self.quirks);
            let root = table.root.clone();
            let outsider_typed = Arc::new(OnceLock::new());
            let hook_typed = outsider_typed.clone();
            disk.before_each_step(move |step| {
                if step == chosen_step {
                    outsider(&root);
                    hook_typed
                        .set(
                            files_in(&root)
                                .values()
                                .any(|bytes| String::from_utf8_lossy(bytes).contains(TYPED)),
                        )
                        .unwrap();
                }
                if dies && step >= chosen_step { full_disk() } else { Ok(()) }
            });
            let answer = format!("{:?}", commit(&table, &disk));
            let (is_logged, warnings) = Self::recover(&table);
            let conflict_reported = ["was edited during", "crossed a write"]
                .iter()
                .any(|phrase| (warnings.concat() + &answer).contains(phrase));
            let current = notes(&table);
            // A copy that was rescued into `.palimpsest/` counts only if the user was told of the conflict.
            let mut surviving_text = String::new();
            for (path, bytes) in files_in(&table.root) {
                if path.ends_with(".md") && (conflict_reported || !path.starts_with('.')) {
                    surviving_text += &String::from_utf8_lossy(&bytes);
                }
            }
            let must_survive = |phrase: &&str| {
                [&old, &new].iter().all(|notes| notes.values().any(|text| text.contains(phrase)))
            };
            let mut required_phrases: Vec<&str> =
                ["own words", "Kin of", "Run by"].into_iter().filter(must_survive).collect();
            if outsider_typed.get() == Some(&true) {
                required_phrases.push(TYPED);
            }
            // The outsider may have found nothing to act on, as when the note had just been moved.
            let is_old_or_new = if is_logged {
                current == new || current == self.new
            } else {
                current == old || current == self.old
            };
            if !(is_old_or_new || conflict_reported)
                || !required_phrases.iter().all(|phrase| surviving_text.contains(phrase))
            {
                return Err(format!(
                    "at {chosen_step}, dies {dies}, logged {is_logged}: {answer} {warnings:?}\n{current:#?}"
                ));
            }
        }
        Ok(())
    }
}

/// Saves as an editor does: reads the note, and renames a new file over it.
fn save(root: &Path, path: &str, edit: impl Fn(String) -> String) {
    if let Ok(text) = fs::read_to_string(root.join(path)) {
        fs::write(root.join("saving"), edit(text)).unwrap();
        fs::rename(root.join("saving"), root.join(path)).unwrap();
    }
}

fn types_prose(root: &Path) {
    save(root, ANA, |text| text + TYPED);
}

#[track_caller]
fn assert_ok(verdict: Verdict) {
    if let Err(failure) = verdict {
        panic!("{failure}");
    }
}

fn both_kinds_of_disk() -> [Trial; 2] {
    [false, true].map(|cannot_exchange| Trial::new(Quirks { cannot_exchange, ..Quirks::default() }))
}

#[test]
fn any_step_can_fail_once_or_from_then_on() {
    for trial in both_kinds_of_disk() {
        for (chosen_step, keeps_failing) in
            (0..trial.steps).flat_map(|chosen_step| [(chosen_step, false), (chosen_step, true)])
        {
            let (table, _, succeeded) =
                trial.failing(move |step| step == chosen_step || (keeps_failing && step > chosen_step));
            // If only one step failed, the command has cleaned up by itself, and no recovery is needed.
            assert!(
                keeps_failing || notes(&table) == *if succeeded { &trial.new } else { &trial.old },
                "step {chosen_step}"
            );
            assert_ok(trial.verify(&table, succeeded));
            assert_eq!(table.notes(), notes(&table), "step {chosen_step} left litter");
        }
    }
}

#[test]
fn the_power_can_go_at_any_step() {
    let [usual, plain] = both_kinds_of_disk();
    assert_ok(usual.power_cuts(0..POWER_CUT_OUTCOMES));
    assert_ok(plain.power_cuts((0..POWER_CUT_OUTCOMES).step_by(5)));
}

#[test]
fn the_power_can_go_again_at_any_step_of_recovery() {
    let trial = Trial::new(Quirks::default());
    for first in 0..trial.steps {
        for second in 0.. {
            let (table, mut disk, succeeded) = trial.failing(move |step| step >= first);
            // Otherwise only the process died, and what it left unsynced is still at risk.
            if (first + second) % 2 == 0 {
                disk.lose_power(first * 7 + second);
                disk = Fragile::over(&table.root, trial.quirks);
            }
            disk.before_each_step(move |step| if step >= second { full_disk() } else { Ok(()) });
            open_on(&table, &disk).call("list", json!({})).unwrap();
            disk.lose_power(first + second * 5);
            assert_ok(
                trial
                    .verify(&table, succeeded)
                    .map_err(|failure| format!("cuts at {first} and {second}: {failure}")),
            );
            if disk.counts().0 <= second {
                break;
            }
        }
    }
}

#[test]
fn an_outsider_can_act_between_any_two_steps() {
    let trial = Trial::new(Quirks::default());
    let outsiders: [fn(&Path); 7] = [
        types_prose,
        |root| {
            if let Some(path) = [BO, "npcs/cy.md"].into_iter().find(|path| root.join(path).exists()) {
                save(root, path, |text| text + TYPED);
            }
        },
        |root| {
            save(root, ANA, |text| {
                text.replace("role: cook", "role: smith").replace("role: smith\n", &format!("role: {TYPED}"))
            })
        },
        |root| drop(fs::remove_file(root.join(ANA))),
        |root| drop(fs::rename(root.join(ANA), root.join("npcs/anna.md"))),
        |root| drop(fs::remove_file(root.join(BO))),
        |root| drop(fs::rename(root.join(BO), root.join("npcs/bob.md"))),
    ];
    for (number, outsider) in outsiders.into_iter().enumerate() {
        assert_ok(
            trial.with_outsider(outsider, false).map_err(|failure| format!("outsider {number}, {failure}")),
        );
    }
}

#[test]
fn git_can_reset_between_any_two_steps() {
    let reset = |root: &Path| {
        let mut git = Command::new("git");
        assert!(
            git.args(["--git-dir=.git", "--work-tree=.", "reset", "--quiet", "--hard"])
                .current_dir(root)
                .status()
                .unwrap()
                .success()
        );
    };
    assert_ok(Trial::new(Quirks::default()).with_outsider(reset, true));
}

#[test]
fn the_harness_fails_if_any_sync_is_skipped() {
    for skipped in 0..Trial::new(Quirks::default()).syncs {
        let trial = Trial::new(Quirks { skipped_sync: Some(skipped), ..Quirks::default() });
        assert!(trial.power_cuts([0, 7, 2, 5].into_iter()).is_err(), "sync {skipped} is not missed");
    }
}

#[test]
fn the_harness_fails_if_edits_by_others_go_unchecked() {
    assert!(
        Trial::new(Quirks { unseen: Some(TYPED), ..Quirks::default() })
            .with_outsider(types_prose, false)
            .is_err()
    );
    // Without an exchange the second compare cannot be made, which is the limit that the manual states.
    assert!(
        Trial::new(Quirks { cannot_exchange: true, ..Quirks::default() })
            .with_outsider(types_prose, false)
            .is_err()
    );
}

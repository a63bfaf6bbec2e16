//! Whatever happens at whichever step of a commit, the notes are the old or the new, or a conflict
//! is named, and no one's text is gone.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use palimpsest::{Error, Reply, Vault};
use serde_json::json;

use crate::power::*;
use crate::support::*;

const ANA: &str = "npcs/ana.md";
const BO: &str = "npcs/bo.md";
const TYPED: &str = "Typed by hand.\n";
/// Every way in which [`Fragile::lose_power`] can fall.
const LUCKS: usize = 24;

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

fn through(table: &Table, disk: &Arc<Fragile>) -> Vault {
    Vault::open_with(&table.root, options().disk(disk.clone())).unwrap()
}

/// Edits two files, makes one and removes one, in two folders, and starts the ledger.
fn commit(table: &Table, disk: &Arc<Fragile>) -> Result<Reply, Error> {
    let rename = json!({"tool": "rename_entity", "args": {"name": "bo", "new": "Cy"}});
    let retrain = json!({"tool": "update_entity", "args": {"name": "ana", "set": {"role": "smith"}}});
    through(table, disk).call("apply", json!({"calls": [rename, retrain]}))
}

/// A spare file that outlives a loss of power is litter, and no note.
fn notes(table: &Table) -> Notes {
    table.notes().into_iter().filter(|(path, _)| !path.ends_with(".tmp")).collect()
}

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

    /// A commit on a disk that refuses the steps for which `fails`.
    fn failing(&self, fails: impl Fn(usize) -> bool + Send + 'static) -> (Table, Arc<Fragile>, bool) {
        let table = table();
        let disk = Fragile::over(&table.root, self.quirks);
        disk.before_each_step(move |step| if fails(step) { full_disk() } else { Ok(()) });
        let succeeded = commit(&table, &disk).is_ok();
        (table, disk, succeeded)
    }

    /// Runs the next command on a sound disk. Gives whether the event is in the log, and the warnings.
    fn recover(table: &Table) -> (bool, Vec<String>) {
        let log =
            through(table, &Fragile::over(&table.root, Quirks::default())).call("log", json!({})).unwrap();
        assert!(!table.root.join(".palimpsest/journal").exists());
        (!log.json["events"][0].is_null(), log.warnings.iter().map(ToString::to_string).collect())
    }

    fn judge(&self, table: &Table, succeeded: bool) -> Verdict {
        let (is_logged, warnings) = Self::recover(table);
        match notes(table) == *if is_logged { &self.new } else { &self.old } && (is_logged || !succeeded) {
            true => Ok(()),
            false => {
                Err(format!("succeeded {succeeded}, logged {is_logged}, {warnings:?}\n{:#?}", notes(table)))
            }
        }
    }

    fn power_cuts(&self, lucks: impl Iterator<Item = usize> + Clone) -> Verdict {
        for (cut, luck) in (0..=self.steps).rev().flat_map(|cut| lucks.clone().map(move |luck| (cut, luck))) {
            let (table, disk, succeeded) = self.failing(move |step| step >= cut);
            disk.lose_power(luck);
            self.judge(&table, succeeded).map_err(|wrong| format!("cut at {cut}, luck {luck}: {wrong}"))?;
        }
        Ok(())
    }

    /// Lets `outsider` act before each step in turn. The commit then goes on, or its process dies.
    fn beside(&self, outsider: fn(&Path), in_git: bool) -> Verdict {
        let fresh = || {
            let table = table();
            if in_git {
                table.commit("Start");
            }
            table
        };
        let (before, after) = (fresh(), fresh());
        commit(&after, &Fragile::over(&after.root, self.quirks)).unwrap();
        let [old, new] = [before, after].map(|table| (outsider(&table.root), notes(&table)).1);
        // Step 0 comes before the notes are read, so an edit there is simply an earlier one.
        for (at, dies) in (1..self.steps).flat_map(|at| [(at, false), (at, true)]) {
            let table = fresh();
            let (disk, root, wrote) = (
                Fragile::over(&table.root, self.quirks),
                table.root.clone(),
                Arc::new(std::sync::OnceLock::new()),
            );
            let saw = wrote.clone();
            disk.before_each_step(move |step| {
                if step == at {
                    outsider(&root);
                    saw.set(
                        files_in(&root).values().any(|bytes| String::from_utf8_lossy(bytes).contains(TYPED)),
                    )
                    .unwrap();
                }
                if dies && step >= at { full_disk() } else { Ok(()) }
            });
            let said = format!("{:?}", commit(&table, &disk));
            let (is_logged, warnings) = Self::recover(&table);
            let is_named = ["was edited during", "crossed a write"]
                .iter()
                .any(|words| (warnings.concat() + &said).contains(words));
            let (now, all) = (notes(&table), files_in(&table.root));
            let kept =
                all.iter().filter(|(path, _)| path.ends_with(".md") && (is_named || !path.starts_with('.')));
            let kept: String = kept.map(|(_, bytes)| String::from_utf8_lossy(bytes)).collect();
            let is_owed = |words: &&str| {
                [&old, &new].iter().all(|notes| notes.values().any(|text| text.contains(words)))
            };
            let mut owed = ["own words", "Kin of", "Run by"]
                .into_iter()
                .filter(is_owed)
                .chain((wrote.get() == Some(&true)).then_some(TYPED));
            // The outsider may have found nothing to act on, as when the note had just been moved.
            let is_whole =
                if is_logged { now == new || now == self.new } else { now == old || now == self.old };
            if !(is_whole || is_named) || !owed.all(|words| kept.contains(words)) {
                return Err(format!(
                    "at {at}, dies {dies}, logged {is_logged}: {said} {warnings:?}\n{now:#?}"
                ));
            }
        }
        Ok(())
    }
}

/// Saves as an editor does: reads the note, and renames a new file over it.
fn save(root: &Path, path: &str, edit: impl Fn(String) -> String) {
    if let Ok(text) = fs::read_to_string(root.join(path)) {
        fs::write(root.join("saving"), edit(text))
            .and_then(|()| fs::rename(root.join("saving"), root.join(path)))
            .unwrap();
    }
}

fn types_prose(root: &Path) {
    save(root, ANA, |text| text + TYPED);
}

#[track_caller]
fn holds(verdict: Verdict) {
    verdict.unwrap_or_else(|wrong| panic!("{wrong}"));
}

fn both_kinds_of_disk() -> [Trial; 2] {
    [false, true].map(|cannot_exchange| Trial::new(Quirks { cannot_exchange, ..Quirks::default() }))
}

#[test]
fn any_step_can_fail_once_or_from_then_on() {
    for trial in both_kinds_of_disk() {
        for (at, lasts) in (0..trial.steps).flat_map(|at| [(at, false), (at, true)]) {
            let (table, _, succeeded) = trial.failing(move |step| step == at || (lasts && step > at));
            // Where the disk came back, the command itself has tidied up, and its word is final.
            assert!(lasts || notes(&table) == *if succeeded { &trial.new } else { &trial.old }, "step {at}");
            holds(trial.judge(&table, succeeded));
            assert_eq!(table.notes(), notes(&table), "step {at} left litter");
        }
    }
}

#[test]
fn the_power_can_go_at_any_step() {
    let [usual, plain] = both_kinds_of_disk();
    holds(usual.power_cuts(0..LUCKS));
    holds(plain.power_cuts((0..LUCKS).step_by(5)));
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
            through(&table, &disk).call("list", json!({})).unwrap();
            disk.lose_power(first + second * 5);
            holds(
                trial
                    .judge(&table, succeeded)
                    .map_err(|wrong| format!("cuts at {first} and {second}: {wrong}")),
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
            [BO, "npcs/cy.md"]
                .into_iter()
                .find(|path| root.join(path).exists())
                .into_iter()
                .for_each(|path| save(root, path, |text| text + TYPED))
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
        holds(trial.beside(outsider, false).map_err(|wrong| format!("outsider {number}, {wrong}")));
    }
}

#[test]
fn git_can_reset_between_any_two_steps() {
    let reset = |root: &Path| {
        let mut git = std::process::Command::new("git");
        assert!(
            git.args(["--git-dir=.git", "--work-tree=.", "reset", "--quiet", "--hard"])
                .current_dir(root)
                .status()
                .unwrap()
                .success()
        );
    };
    holds(Trial::new(Quirks::default()).beside(reset, true));
}

#[test]
fn the_harness_notices_any_sync_removed() {
    for skipped in 0..Trial::new(Quirks::default()).syncs {
        let trial = Trial::new(Quirks { skipped_sync: Some(skipped), ..Quirks::default() });
        assert!(trial.power_cuts([0, 7, 2, 5].into_iter()).is_err(), "sync {skipped} is not missed");
    }
}

#[test]
fn the_harness_notices_the_compares_removed() {
    assert!(
        Trial::new(Quirks { unseen: Some(TYPED), ..Quirks::default() }).beside(types_prose, false).is_err()
    );
    // Without an exchange the second compare cannot be made, which is the limit that the manual states.
    assert!(
        Trial::new(Quirks { cannot_exchange: true, ..Quirks::default() }).beside(types_prose, false).is_err()
    );
}

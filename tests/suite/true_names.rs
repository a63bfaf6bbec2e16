//! `gm_aliases` name a note for the GM, and for no one else.

use crate::support::*;

fn campaign(property: &str) -> Table {
    Table::with(&[
        ("pcs/ada.md", "A sailor, who fears [[Karthax]].\n"),
        ("npcs/anselm.md", &format!("---\n{property}\n---\n# Brother Anselm\nA mild almoner.\n")),
        ("sessions/Session 1.md", "The crypt bore the name of Karthax. We cursed [[Karthax]].\n"),
        ("_gm/cult.md", "---\ntype: faction\nleader: \"[[Karthax]]\"\n---\nA cult.\n"),
    ])
}

#[test]
fn a_true_name_resolves_for_the_gm() {
    for key in ["gm_aliases", "gmAliases", "gm-aliases", "GM Aliases"] {
        let table = campaign(&format!("{key}: [Karthax, The Pale King]"));
        for read in ["resolve-name karthax", "show 'pale king'", "search Karthax"] {
            has(&table.text(&format!("{read} --gm")).to_lowercase(), &["anselm"]);
        }
        has(&table.text("dossier anselm --gm"), &["The crypt bore"]);
        has(&table.text("show anselm --gm"), &["Linked from", "ada", "cult"]);
    }
}

#[test]
fn for_anyone_else_it_is_as_if_there_were_none() {
    let (with, without) = (campaign("gm_aliases: [Karthax]"), campaign("gm_aliases: []"));
    let reads = [
        "resolve-name Karthax",
        "show Karthax",
        "show Karthaz",
        "show anselm",
        "search Karthax",
        "dossier Karthax",
        "dossier anselm",
        "context Karthax",
        "check",
    ];
    let lines = reads.into_iter().flat_map(|read| [read.to_owned(), format!("{read} --as ada")]);
    for line in lines.chain(["update-relationship Karthax 1 --reason Alms".to_owned()]) {
        assert_eq!(format!("{:?}", with.try_do(&line)), format!("{:?}", without.try_do(&line)), "{line}");
    }
}

#[test]
fn a_link_labelled_with_a_true_name_leads_nowhere() {
    let table = campaign("gm_aliases: Karthax");
    table.write(
        "sessions/Session 1.md",
        "---\nvillain: \"[[anselm|Karthax]]\"\n---\nWe cursed [[anselm|Karthax]].\n",
    );
    for read in ["show 'Session 1'", "search cursed", "dossier Karthax", "recap", "context Karthax"] {
        lacks(&table.text(read).to_lowercase(), &["anselm"]);
    }
    lacks(&(table.text("dossier anselm") + &table.text("show anselm")), &["Karthax", "Session 1"]);
}

#[test]
fn a_write_by_true_name_does_not_tell_the_narrator() {
    let table = campaign("gm_aliases: [Karthax]");
    table.play(&[
        "update-relationship Karthax 1 --reason Alms --gm",
        "add-thread Alms --description 'Ada owes the almshouse nine crowns' --involves Karthax --gm",
        "link-entities ada Karthax --kind debtor --gm",
        "rename-entity Karthax Osric --gm",
    ]);
    for read in ["log", "show osric", "show alms", "why osric", "diff --session 1"] {
        lacks(&table.json(read).to_string(), &["Karthax"]);
    }
    has(&table.read("pcs/ada.md"), &["fears [[Karthax]]"]);
}

#[test]
fn check_warns_the_gm_of_an_alias_that_only_secrets_use() {
    let table = campaign("aliases: [The Pale King, Karthax, Old Soup]");
    table.write("_gm/plot.md", "The Pale King is Karthax.\n");
    let report = table.text("check --gm");
    has(&report, &["alias-only-in-secrets", "as \"The Pale King\""]);
    assert_eq!(report.matches("alias-only-in-secrets").count(), 1, "{report}");
    lacks(&table.text("check"), &["alias-only-in-secrets"]);
}

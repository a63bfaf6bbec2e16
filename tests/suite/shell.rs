//! What only the binary does: finding the campaign, exit statuses, streams and files.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn errors_are_one_json_value_with_the_right_exit_status() {
    let table = Table::seagate();
    for (line, status, code) in [
        ("show nobody", 1, "unknown-name"),
        ("advance-clock missing-shipment", 2, "usage"),
        ("advance-clock missing-shipment many --reason x", 2, "usage"),
        ("advance-clock missing-shipment --reason --dry-run", 2, "usage"),
        ("advance-clock missing-shipment --reason --help", 2, "usage"),
        ("record-fact 'Pip nods' --name --confidential", 2, "usage"),
        ("context --no-such-flag", 2, "usage"),
        ("apply no-such-file.json", 4, "io"),
        ("-C no/such/folder list", 1, "no-campaign"),
        ("init --demo .", 1, "path-taken"),
    ] {
        let output = table.run(&format!("--json {line}"));
        let error: Value = serde_json::from_slice(&output.stdout).expect(line);
        assert_eq!((output.status.code(), &error["error"]["code"]), (Some(status), &json!(code)), "{line}");
    }
}

#[test]
fn the_campaign_is_found_upward_or_beside_campaigns() {
    let table = Table::with(&[]);
    table.sh("init --demo campaigns/one");
    assert!(files_in(&table.root.join("campaigns/one")) == files_in(&project("campaigns/seagate")));
    has(&table.sh("list pc"), &["Jake"]);
    table.sh("init campaigns/two");
    has(&printed(&table.run("list")), &["campaigns/one, campaigns/two"]);
    has(
        &printed(
            &table
                .command("list pc")
                .current_dir(table.root.join("campaigns/one/canon/npcs"))
                .output()
                .unwrap(),
        ),
        &["Jake"],
    );
}

#[test]
fn the_environment_makes_a_person_the_gm_but_not_an_agent() {
    let table = Table::seagate();
    let sees = |line: &str| table.command(line).env("PALIMPSEST_GM", "1").output().unwrap().status.success();
    assert_eq!(
        [sees("show tidewife"), sees("show tidewife --agent"), sees("show tidewife --as jake")],
        [true, false, false]
    );
    assert_eq!(
        table.vault.call("show", json!({"name": "tidewife", "gm": true})).unwrap_err().code().as_str(),
        "usage"
    );
}

#[test]
fn a_batch_is_read_however_it_was_saved() {
    let call = r#"{"Tool": "advance-clock", "args": {"thread_name": "missing-shipment", "Segments": "-1", "reason": "x"}}"#;
    let utf16 = [0xff, 0xfe]
        .into_iter()
        .chain(format!("[{call}]\r\n").encode_utf16().flat_map(u16::to_le_bytes))
        .collect();
    let table = Table::seagate();
    for bytes in [format!("\u{feff}[{call}]").into_bytes(), utf16, format!("{call}\n{call}\n").into_bytes()] {
        table.write("../batch.json", bytes);
        table.sh("apply ../batch.json");
    }
    assert_eq!(table.field("missing-shipment", "clock_filled"), 1);
}

#[test]
fn every_example_in_the_help_runs_on_the_demo() {
    let page = palimpsest::cli::reference::page();
    for tool in palimpsest::tools().filter(|tool| !["apply", "import"].contains(&tool.name())) {
        let command = format!("palimpsest {}", tool.name().replace('_', "-"));
        let example =
            page.lines().find(|line| *line == command || line.starts_with(&format!("{command} "))).unwrap();
        let (name, args, ..) = palimpsest::cli::parse(&shlex::split(example).unwrap()[1..]).expect(example);
        assert_eq!(name, tool.name());
        let refusal = Table::seagate().vault.with_audience(palimpsest::Audience::Gm).call(&name, args).err();
        assert!(
            refusal
                .as_ref()
                .is_none_or(|error| ["ruled-out", "nothing-to-undo"].contains(&error.code().as_str())),
            "{example}: {refusal:?}"
        );
    }
}

#[test]
fn a_shell_completes_commands_and_names_but_no_secret() {
    let table = Table::seagate();
    let complete = |line: &str| {
        let mut command = table.command(&format!("-- palimpsest {line}"));
        command.current_dir(table.home.path()).env("PALIMPSEST_COMPLETE", "fish");
        printed(&command.output().unwrap())
    };
    has(&complete("advance-"), &["advance-clock", "advance-time"]);
    assert_eq!(complete("-C campaign advance-clock m"), "missing-shipment\tFind the missing shipment\n");
    has(&complete("-C campaign update-relationship ''"), &["marlena", "pip"]);
    lacks(&complete("-C campaign show the-"), &["tidewife"]);
    has(&complete("-C campaign --gm show the-"), &["the-tidewife"]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        has(&table.sh(&format!("completions {shell}")), &["PALIMPSEST_COMPLETE"]);
    }
}

#[test]
fn the_man_page_has_every_command_with_an_example() {
    let page = Table::with(&[]).sh("man").replace("\\-", "-");
    for name in palimpsest::tools()
        .map(|tool| tool.name().replace('_', "-"))
        .chain(["adopt", "play", "mcp"].map(str::to_owned))
    {
        has(&page, &[&format!(".SS {name}\n"), &format!("Example: palimpsest {name}")]);
    }
}

#[test]
fn help_leads_with_ten_real_commands_and_describes_every_argument() {
    let help = Table::with(&[]).sh("--help");
    let (week, groups) = help.split_once("\nA normal week\n").unwrap().1.split_once("\n\n").unwrap();
    assert_eq!(week.lines().count(), 10);
    for line in week.lines() {
        has(groups, &[&format!("\n  {} ", line.split_whitespace().next().unwrap())]);
    }
    assert_eq!(palimpsest::cli::undescribed_arguments(), [""; 0]);
}

#[test]
fn a_newcomers_slips_get_advice() {
    let table = Table::seagate();
    has(&printed(&table.run("dossier Lorcan Mourn")), &["put it in double quotes"]);
    lacks(&printed(&table.run("list --colour")), &["double quotes"]);
    has(
        &table.sh("add-thread Flood --description 'Water rises' --if-filled 'Seagate drowns'"),
        &["set-clock"],
    );
}

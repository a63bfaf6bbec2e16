//! A character reads what was played, and no draft, plan or prep: in an export, and with `--as`.

use crate::support::*;

const PLAYED: &str = "---
next_session_ideas: zqx ambush
---
# Session 1 - The Duke's Plan
We met the [[Miller]], then Wren. [[Voss|A hooded man]] watched, and so did the Grey Cat.

**Next time:** zqx ambush

- zqx ambush

The next morning we left.

> [!todo] Prep
> zqx ambush

## Loot
- A ring
- For next session: zqx ambush
  - zqx ambush
- A map

## 🔮 Looking Forward
### Hooks
Hask lays a zqx ambush.

## Session 2 Setup
zqx ambush
";

/// `zqx` is in everything that Ada must not read.
fn campaign() -> Table {
    Table::with(&[
        ("pcs/Ada.md", "A sailor. See [[Session 2 prep]], [[Campaign Plan]] and [[Orla]].\n"),
        ("quests/Sour Well.md", "---\ndescription: The well is sour\nnext_step: Ask why\n---\nzqx ambush\n"),
        ("quests/Lost Goat.md", "zqx ambush\n"),
        ("quests/Later.md", "---\nstatus: draft\ndescription: zqx ambush\n---\n"),
        ("sessions/Session 1.md", PLAYED),
        ("sessions/Session 1 long.md", "---\ndraft: true\n---\nzqx ambush\n"),
        ("sessions/Session 2 (draft).md", "zqx ambush\n## What Ada Knows\n- zqx ambush\n"),
        ("sessions/Session 2 prep.md", "---\npinned: true\n---\n## Overview\nzqx ambush\n"),
        ("sessions/Session 3.md", "---\nstatus: planned\n---\nzqx ambush\n"),
        ("sessions/next time.md", "zqx ambush\n"),
        ("sessions/Session Tracker.md", "zqx ambush\n"),
        ("Campaign Plan.md", "## Overview\nzqx ambush\n"),
        ("canon/timeline.md", "## Day 1\n- Brannoch rowed us over.\n"),
        ("npcs/Miller.md", "---\ndescription: Floury and kind\n---\n## Overview\nzqx ambush\n"),
        ("npcs/Wren Tallow.md", "## Description\nA chandler.\n## Background\nzqx ambush\n"),
        ("npcs/Brannoch.md", "**Appearance:** One-eyed.\n\nzqx ambush\n"),
        ("npcs/Orla.md", "---\ndraft: true\n---\n## Overview\nzqx ambush\n"),
        ("npcs/Voss.md", "---\ndescription: zqx ambush\naliases: [Grey Cat]\n---\n"),
        ("npcs/Hask.md", "---\ndescription: zqx ambush\n---\n"),
    ])
}

#[test]
fn the_vault_has_what_was_played_and_lists_it() {
    let table = campaign();
    let report = table.sh("export player ../out --as Ada");
    let listing = "Notes (1)\n  timeline\n\nPeople (4)\n  Ada\n  Brannoch\n  Miller\n  Wren Tallow\n\nSessions (1)\n  Session 1\n\nThreads (2)\n  Lost Goat\n  Sour Well";
    assert!(report.trim_end().ends_with(listing), "{report}");
    let text: String = files_in(&table.root.join("../out"))
        .into_values()
        .map(|bytes| String::from_utf8(bytes).unwrap())
        .collect();
    has(
        &text,
        &[
            "The next morning",
            "- A ring\n- A map",
            "Floury and kind",
            "A chandler.",
            "One-eyed.",
            "The well is sour",
        ],
    );
    lacks(&text, &["zqx", "Voss", "Hask", "Ask why"]);
}

#[test]
fn no_read_by_a_character_reaches_a_plan() {
    let table = campaign();
    for read in [
        "search ambush",
        "list",
        "list session",
        "context ambush",
        "recap",
        "prep",
        "dossier Hask",
        "show 'Session 1'",
        "show 'Session 2 prep'",
        "show 'Session 2 (draft)'",
        "show 'Lost Goat'",
    ] {
        lacks(
            &format!("{:?}", table.try_do(&format!("{read} --as Ada"))),
            &["zqx", "sessions/Session 2", "sessions/Session 3"],
        );
    }
    has(&table.text("search morning --as Ada"), &["The next morning"]);
    has(&table.text("search ambush"), &["zqx"]);
}

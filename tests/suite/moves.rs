//! Random calls to every story tool in Seagate, for the property tests.

use palimpsest::{Error, Reply};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::*;

/// Each `$word` is drawn from [`WORDS`].
const LINES: &[&str] = &[
    "create-entity npc $new --trigger $text --set location=$place",
    "create-entity npc $new --anonymous",
    "create-entity item $new --set owner=$who",
    "create-entity pc $new --set gold=3",
    "update-entity $who --set role=$text --add keepsakes=$markdown",
    "update-entity $who --section $heading --append $markdown",
    "update-entity $npc --set status=$status",
    "update-entity $npc --replace $phrase --with $text",
    "rename-entity $note $new",
    "merge-entity $npc $npc --reason $text",
    "update-pc jake --hp-current $n --location $place",
    "update-pc jake --add-condition 'exhaustion $n'",
    "adjust-resource $who $resource $n --reason $text",
    "move-item $item --from $who --to $who",
    "move-item $item --to $who --price $n",
    "move-item $item --from jake --to $place",
    "update-relationship $npc $n --toward jake --reason $text",
    "update-relationship $who $n --toward $who --title $text --reason $text",
    "link-entities $who $note --kind member --note $text",
    "promote-companion $npc --reason $text",
    "add-mark $who scar $text --effect $text --reason $text",
    "retire-pc jake --heir $new --reason $text",
    "add-thread $new --description $text --involves $who --segments 4 --days-per-segment 2",
    "add-thread $new --description $text --owed-by jake --owed-to $npc --due-day 6",
    "update-thread $thread --priority $priority --next-step $text",
    "update-thread $thread --status active --description $text",
    "resolve-thread $thread --reason $text",
    "set-clock $thread 4 --days-per-segment $n",
    "advance-clock $thread $n --reason $text",
    "create-front $new --days-per-segment 1",
    "link-thread-to-front $thread $front",
    "advance-front $front $n --reason $text",
    "set-scene --location $place --present $npc --situation $text",
    "set-scene --enter $npc --leave $npc",
    "advance-time $n",
    "advance-time --hours 7",
    "record-event $text --day $n",
    "start-session",
    "end-session --summary $text",
    "start-project $new --segments 2",
    "work-on-project decipher-lorcans-daybook $n --reason $text",
    "spend-time-with $npc --pc jake --activity $text",
    "record-fact $text --about $who --truth false --told-by $npc --told-to jake",
    "learn $who $fact --by $npc",
    "learn $who $fact --forget",
    "reveal $fact --to $who --reason $text",
];

const WORDS: &[(&str, &[&str])] = &[
    ("$npc", &["marlena", "pip", "elara", "jorah", "voss", "lorcan", "Hask"]),
    ("$who", &["jake", "jake", "marlena", "pip", "elara", "jorah", "Hask"]),
    ("$note", &["jorah", "pier-nine", "two-favours", "token", "silent-circle", "marlena-pawned-her-licence"]),
    ("$new", &["Hask", "Wren", "'The Eel'"]),
    ("$place", &["pier-nine", "gilded-quill", "the-salty-sigil"]),
    ("$thread", &["missing-shipment", "harbor-patrol", "reading-lessons", "'trapped miners'", "Hask"]),
    ("$front", &["scarlet-syndicate", "Wren"]),
    ("$fact", &["marlena-pawned-her-licence", "lorcan-was-drunk", "nine-means-the-pier"]),
    ("$item", &["token", "candle", "spellbook", "Hask"]),
    ("$resource", &["gold", "hp", "spell_slots.1st", "luck"]),
    ("$status", &["deceased", "active", "inactive"]),
    ("$priority", &["urgent", "medium", "low"]),
    ("$phrase", &["'left sleeve'", "Eleven", "cistern", "'to the Syndicate'", "pickpocket"]),
    ("$heading", &["Role", "Chronicle", "Habits", "Appearance"]),
    (
        "$text",
        &[
            "'Fog on the water, and a bell'",
            "'a: b, [c] #d'",
            "'one\n## Two %% `'",
            "Café",
            "'- said [[pip]]'",
            "'Secret: kept the #secret, #dead'",
            "'**GM note:** <!-- gm-only --> <details>'",
            "'> [!secret] gm_x:: y ^abc'",
        ],
    ),
    // A secret tag in one of these would be meant, and would hide its note.
    ("$markdown", &["Fog", "'a: b, [c] #d'", "'one\n## Two %% `'", "Café", "'- said [[pip]]'"]),
    ("$n", &["1", "1", "2", "-1", "3", "-4", "9"]),
];

/// Generates from one to `most` command lines.
pub fn moves(most: usize) -> impl Strategy<Value = Vec<String>> {
    let template_and_picks = (select(LINES), vec(any::<usize>(), 8));
    vec(template_and_picks.prop_map(|(template, picks)| fill_in(template, picks)), 1..=most)
}

/// Replaces each `$word` in a template with the choice that the next of `picks` selects.
fn fill_in(template: &str, mut picks: Vec<usize>) -> String {
    let mut line = template.to_owned();
    for (placeholder, choices) in WORDS {
        while line.contains(placeholder) {
            line = line.replacen(placeholder, choices[picks.pop().unwrap() % choices.len()], 1);
        }
    }
    line
}

/// Makes a move. A rule of the game may refuse it, but a usage, parse or disk error fails the test.
pub fn attempt(table: &Table, line: &str) -> Result<Reply, Error> {
    let outcome = table.try_do(line);
    if let Err(error) = &outcome {
        assert!(
            !["usage", "broken-note", "io", "changed", "unsafe-path"].contains(&error.code().as_str()),
            "{line}\n{error}"
        );
    }
    outcome
}

#[test]
fn the_moves_cover_every_story_tool() {
    let others = ["undo", "redo", "apply", "review", "approve", "reject", "tidy", "check", "import"];
    for tool in palimpsest::tools().filter(|tool| tool.writes() && !others.contains(&tool.name())) {
        assert!(
            LINES.iter().any(|line| line.split(' ').next() == Some(&tool.name().replace('_', "-"))),
            "{}",
            tool.name()
        );
    }
}

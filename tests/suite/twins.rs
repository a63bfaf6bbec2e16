//! Two random campaigns that differ only in the words of their secrets are played with the same random
//! commands. Nobody but the GM can tell them apart, and only `reveal` brings those words out.

use palimpsest::{Error, Reply};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::marks::all_parts;
use crate::moves::{attempt, moves};
use crate::support::*;

/// Ways to mark a secret, `$`, in a note's body, beside those of [`all_parts`].
const IN_BODY: &[&str] =
    &["%% $ %%", "**Keeper note:** $", "## GM Notes\n### What Jake Knows\n- $\n\n## Role"];
const IN_PROPERTIES: &[&str] = &[
    "gm_plan: $",
    "secret_list: [$]",
    "gm_aliases: [$]",
    "gmNotes: $",
    "true_name: $",
    "mood: Calm %% $ %%",
    "haunt: \"[[lair]]\"",
];
/// Ways to hide a whole note: its folder, and a property.
const WHOLE_NOTES: &[(&str, &str)] = &[
    ("_gm", "age: 3"),
    ("Lore/GM", "age: 3"),
    ("Lore", "secret: true"),
    ("Lore", "gm_only: true"),
    ("Lore", "visibility: private"),
    ("Lore", "tags: [secret]"),
];

/// The ids that [`moves`] uses, with their types and what those need.
const CAST: [(&str, &str); 14] = [
    ("jake", "pc\ngold: 9\nhp_max: 9\nhp_current: 9"),
    ("marlena", "npc\nlocation: pier-nine"),
    ("pip", "npc"),
    ("elara", "npc"),
    ("jorah", "npc"),
    ("pier-nine", "location"),
    ("gilded-quill", "location"),
    ("token", "item\nowner: jake"),
    ("missing-shipment", "thread\nclock_segments: 6\ndays_per_segment: 2"),
    ("reading-lessons", "thread\ndescription: Jake teaches Pip\nowed_by: jake\nowed_to: pip\ndue_day: 3"),
    ("scarlet-syndicate", "front"),
    ("lorcan-was-drunk", "fact\nholders: [pip]"),
    ("session-1", "session"),
    ("session-2", "session"),
];
const FOLDERS: &[&str] = &["canon", "World", "World/Deep Folder", "Notes"];
const PROSE: &[&str] =
    &["Marlena sold [[pip]] the salt.", "- A bell\n- A token", "## Appearance\nTall.", "Fog at [[lair]]."];

const READS: [&str; 14] = [
    "context 'I ask Marlena and Pip about the salt and the token' --explain",
    "search 'salt token bell'",
    "search 'when did we last see Marlena?'",
    "resolve-name Salt",
    "dossier pip",
    "show marlena",
    "show jake",
    "show session-2",
    "list",
    "recap",
    "prep",
    "status",
    "log --limit 100",
    "why pip",
];

/// A note's path and text, with `$` for the words of each secret.
fn note(id: &'static str, kind: &'static str) -> impl Strategy<Value = (String, String)> {
    let marks: Vec<&str> = all_parts().map(|(_, part)| part).collect();
    let block = prop_oneof![2 => select(PROSE), 1 => select(IN_BODY), 3 => select(marks)];
    // Prose between the blocks keeps a list or a table from running on into the next.
    let blocks = vec(block.prop_map(|block| block.replace("ZZZ", "$") + "\n\nThe tide turns."), 1..5);
    (select(FOLDERS), select(IN_PROPERTIES), blocks, any::<bool>()).prop_map(
        move |(folder, property, blocks, is_crlf)| {
            let text =
                format!("---\ntype: {kind}\n{property}\n---\nOf the harbour.\n\n{}\n", blocks.join("\n\n"));
            (format!("{folder}/{id}.md"), if is_crlf { text.replace('\n', "\r\n") } else { text })
        },
    )
}

fn campaigns() -> impl Strategy<Value = Vec<(String, String)>> {
    let public: Vec<_> = CAST.into_iter().map(|(id, kind)| note(id, kind)).collect();
    (public, select(WHOLE_NOTES)).prop_map(|(mut notes, (folder, marker))| {
        notes.push((format!("{folder}/lair.md"), format!("---\ntype: location\n{marker}\n---\n$ [[pip]]\n")));
        notes.push(("canon/open-threads.md".into(), "# Open Threads\n\n%% $ %%\n".into()));
        notes
    })
}

/// The moves of a game, with undo and redo among them.
fn games() -> impl Strategy<Value = Vec<String>> {
    let others = ["undo", "redo", "undo --dry-run", "check --fix", "update-entity pip --secret --append '$'"];
    (moves(16), vec((any::<usize>(), select(others.to_vec())), 0..5)).prop_map(|(mut lines, others)| {
        for (place, line) in others {
            lines.insert(place % (lines.len() + 1), line.to_owned());
        }
        lines
    })
}

fn answer(line: &str, outcome: Result<Reply, Error>) -> String {
    match outcome {
        Ok(reply) => format!("{line}\n{}\n{}\n{:?}", reply.json, reply.text, reply.warnings),
        Err(error) => format!("{line}\n{error:?}"),
    }
}

/// Plays a game with `secret` as the words of every secret. Gives all that anyone but the GM was told.
fn play(notes: &[(String, String)], lines: &[String], secret: &str) -> (Table, Vec<String>) {
    let table = Table::with(&[]);
    for (path, text) in notes {
        table.write(path, text.replace('$', secret));
    }
    let mut answers = Vec::new();
    for line in lines {
        let outcome = attempt(&table, &line.replace('$', secret));
        if !line.contains("--secret") {
            answers.push(answer(line, outcome));
        }
    }
    for line in READS.into_iter().flat_map(|read| [read.to_owned(), format!("{read} --as jake")]) {
        answers.push(answer(&line, table.try_do(&line)));
    }
    (table, answers)
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn only_the_gm_can_tell_them_apart(notes in campaigns(), lines in games()) {
        let (table, answers) = play(&notes, &lines, "zqx");
        let (_, twin_answers) = play(&notes, &lines, "Salt");
        for (answer, twin_answer) in answers.iter().zip(&twin_answers) {
            lacks(answer, &["zqx"]);
            prop_assert_eq!(answer, twin_answer);
        }
        table.play(&["reveal lair --gm --reason Found"]);
        has(&table.text("show lair"), &["zqx"]);
    }
}

//! Replays what SillyTavern 1.19.0 sent, and compares what stands with the chat that it showed.

use std::collections::HashMap;

use palimpsest::llm::chat::matching::{Hints, Kind};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::matching_table::Table;

/// Texts are numbers into `texts`. A message is a role's first letter, a text, and perhaps a name.
#[derive(Deserialize)]
struct Captures {
    texts: Vec<String>,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    name: String,
    /// The same for a chat and its branches
    chat: usize,
    /// `play`, `command` or `other`; or `lone` for one message with no history, which may open a plain chat
    kind: String,
    requests: Vec<Request>,
    /// The chat after the step, without its greetings and commands. A group's replies have a name.
    after: String,
}

#[derive(Deserialize)]
struct Request {
    messages: String,
    stream: bool,
    reply: Option<usize>,
    /// The headers with the generation type and the last message's index
    hints: Option<(String, usize)>,
}

impl Captures {
    fn messages(&self, list: &str) -> Vec<Value> {
        let message = |word: &str| {
            let role =
                ["system", "user", "assistant"].into_iter().find(|role| role[..1] == word[..1]).unwrap();
            let texts: Vec<&String> =
                word[1..].split(':').map(|number| &self.texts[number.parse::<usize>().unwrap()]).collect();
            match texts[..] {
                [text, name] => json!({"role": role, "content": text, "name": name}),
                _ => json!({"role": role, "content": texts[0]}),
            }
        };
        list.split_whitespace().map(message).collect()
    }

    fn exchanges(&self, list: &str) -> Vec<(String, String, Option<String>)> {
        let (mut exchanges, mut said) = (Vec::new(), Vec::new());
        for message in self.messages(list) {
            let text = message["content"].as_str().unwrap().to_owned();
            if message["role"] == "user" {
                said.push(text);
            } else {
                exchanges.push((
                    std::mem::take(&mut said).join("\n\n"),
                    text,
                    message["name"].as_str().map(str::to_owned),
                ));
            }
        }
        exchanges
    }
}

fn replay(restarts: bool) {
    let captures: Captures =
        serde_json::from_str(include_str!("../../fixtures/sillytavern-requests.json")).unwrap();
    let (mut table, mut ids) = (Table::default(), HashMap::new());
    for step in &captures.steps {
        let before = table.kept.clone();
        for request in &step.requests {
            let (generation, last_message) = request.hints.clone().unzip();
            let hints = Hints { generation, last_message, ..Hints::default() };
            let reply = request.reply.map_or("", |reply| &captures.texts[reply]);
            let interpretation =
                table.ask(&captures.messages(&request.messages), request.stream, &hints, reply);
            let kind = match interpretation.kind {
                _ if step.kind == "lone" => "lone",
                Kind::Play => "play",
                Kind::Command { .. } => "command",
                Kind::NotPlay => "other",
            };
            assert_eq!(kind, step.kind, "{}", step.name);
            if matches!(kind, "play" | "command") {
                // A chat with no turn yet may be met as a new one again.
                let earlier =
                    ids.insert(step.chat, interpretation.chat).filter(|id| *id != interpretation.chat);
                assert!(before.iter().all(|exchange| Some(Some(exchange.chat)) != earlier), "{}", step.name);
            }
            if restarts {
                table.restart();
            }
        }
        if matches!(&*step.kind, "other" | "lone") {
            assert_eq!(table.kept, before, "{}", step.name);
            continue;
        }
        let (ours, others): (Vec<_>, Vec<_>) =
            table.kept.iter().partition(|exchange| Some(exchange.chat) == ids[&step.chat]);
        assert!(
            others.into_iter().eq(before.iter().filter(|exchange| Some(exchange.chat) != ids[&step.chat])),
            "{}",
            step.name
        );
        let kept: Vec<_> = ours
            .into_iter()
            .map(|kept| (kept.message.clone(), kept.reply.clone(), kept.speaker.clone()))
            .collect();
        let mut expected = captures.exchanges(&step.after);
        // The new reply is not confirmed. After an empty send, the one before it may yet be continued.
        if step.kind == "play"
            && step.after.split_whitespace().last().is_some_and(|last| last.starts_with('a'))
        {
            let (message, _, speaker) = expected.pop().unwrap();
            expected.pop_if(|_| message.is_empty() && speaker.is_none());
        }
        assert_eq!(kept, expected, "{}", step.name);
    }
}

#[test]
fn what_stands_is_what_sillytavern_shows() {
    replay(false);
}

#[test]
fn a_restart_after_every_request_changes_nothing() {
    replay(true);
}

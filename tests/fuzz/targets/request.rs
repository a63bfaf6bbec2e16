//! The target for the requests that `serve` relays.

use std::collections::BTreeMap;

use palimpsest::internals::ChatRequest;
use palimpsest::llm::chat::brief::{BriefReport, ChatBrief};
use palimpsest::llm::chat::matching::{Chats, Hints};
use palimpsest::llm::chat::placement;
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// Each line is a request of one client. What the model gets differs only by the brief and the commands.
pub fn request(bytes: &[u8], _: bool) {
    const PARTS: [&str; 2] = ["\u{e000}", "\u{e001}"];
    let [stable, changing] = PARTS.map(str::to_owned);
    let report = BriefReport { tokens: 2, called_up: Vec::new(), character: None, fallback: None };
    let (brief, mut chats) = (ChatBrief { stable, changing, report }, Chats::new(1));
    for body in String::from_utf8_lossy(bytes).lines() {
        let Ok(request) = ChatRequest::parse(body) else { continue };
        let Ok(messages) = request.messages() else { continue };
        let meaning = chats.interpret(&messages, request.is_stream(), &Hints::default());
        chats.served(meaning.request, &["She nods.".to_owned()]);
        let relayed = request.rewritten(placement::place(&messages, &meaning, Some(&brief)), Some("mistral"));

        let (mut sent, mut received) = (fields_as_written(body), fields_as_written(&relayed));
        assert_eq!(received.remove("model"), Some("\"mistral\""));
        let new_messages = received.remove("messages").unwrap();
        sent.retain(|key, _| key != "model" && key != "messages");
        assert_eq!(sent, received);

        let old_messages = json!(messages).to_string();
        if PARTS.iter().any(|part| old_messages.contains(part)) {
            continue;
        }
        assert!(PARTS.iter().all(|part| new_messages.matches(part).count() <= 1), "{relayed}");
        if meaning.strip.is_empty() && meaning.rewrite.is_empty() && !old_messages.contains("{{") {
            let without_brief = |mut message: Value| {
                let remove = |text: &str| {
                    let forms = PARTS.map(|part| [format!("{part}\n\n"), format!("\n\n{part}"), part.into()]);
                    forms.concat().iter().fold(text.to_owned(), |text, form| text.replace(form, ""))
                };
                let content = match message["content"].take() {
                    Value::Array(mut parts) => {
                        parts.retain(|part| !PARTS.contains(&part["text"].as_str().unwrap_or("").trim()));
                        for text in parts.iter_mut().filter_map(|part| part.get_mut("text")) {
                            *text = text.as_str().map_or(text.clone(), |words| remove(words).into());
                        }
                        parts.into()
                    }
                    Value::String(text) => remove(&text).into(),
                    Value::Null => "".into(),
                    other => other,
                };
                message["content"] = content;
                message
            };
            let new: Vec<Value> = serde_json::from_str(new_messages).unwrap();
            assert!(
                new.into_iter().map(without_brief).eq(messages.into_iter().map(without_brief)),
                "{relayed}"
            );
        }
    }
}

fn fields_as_written(body: &str) -> BTreeMap<String, &str> {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(body).unwrap();
    fields.into_iter().map(|(key, value)| (key, value.get())).collect()
}

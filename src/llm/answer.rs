//! Judges a completion: where its answer is, whether it is whole, and whether the model read the whole prompt.

use serde_json::Value;

use super::endless_list;
use super::failure::{Cause, Failure};
use super::private_text;
use super::response::{Completion, Finish};

/// No server has a smaller context than this, so a lower count of tokens says nothing about truncation.
const MIN_CONTEXT_TOKENS: u64 = 1024;

/// A prompt of which the server counted far fewer tokens than were sent. Ollama shortens one without saying so.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Truncation {
    pub sent: u64,
    pub read: u64,
}

impl Truncation {
    /// `sent` is the prompt's length in our own tokens, and the server's tokenizer may count slightly fewer.
    pub(super) fn detect(sent: u64, completion: &Completion) -> Option<Self> {
        let truncation = Self { sent, read: completion.prompt_tokens? };
        let percent = if truncation.is_at_a_limit() { 95 } else { 80 };
        (MIN_CONTEXT_TOKENS..sent * percent / 100).contains(&truncation.read).then_some(truncation)
    }

    /// True if the count read is near a multiple of 1,024, such as 2,050 or 4,096, as context sizes are. A
    /// low count that is not round may only leave out cached tokens.
    fn is_at_a_limit(self) -> bool {
        self.read.saturating_add(4) % MIN_CONTEXT_TOKENS <= 8
    }
}

/// Fails if the server certainly shortened a prompt of `sent` tokens.
pub fn ensure_prompt_was_read(sent: u64, completion: &Completion) -> Result<(), Failure> {
    // What the server drops is the start of the prompt, which has the rules.
    if let Some(Truncation { read, .. }) =
        Truncation::detect(sent, completion).filter(|truncation| truncation.is_at_a_limit())
    {
        let message = format!(
            "the prompt does not fit in the model's context (the server read {read} of about {sent} tokens)"
        );
        return Err(Failure::permanent(Cause::Overflow, message));
    }
    Ok(())
}

/// True if the model spent tokens on thinking, seen or unseen.
pub fn shows_thinking(completion: &Completion) -> bool {
    !completion.reasoning.trim().is_empty()
        || completion.reasoning_tokens.is_some_and(|count| count > 0)
        || !private_text::split(&completion.text).plan.is_empty()
        // Thinking whose `<think>` was in the chat template looks like any text that is not an answer.
        || (completion.finish == Some(Finish::Length) && !completion.text.trim_start().starts_with(['{', '`']))
}

pub fn ensure_not_declined(completion: &Completion) -> Result<(), Failure> {
    if !completion.refusal.is_empty() {
        return Err(Failure::permanent(
            Cause::Declined,
            format!("the model refused: {}", completion.refusal),
        ));
    }
    if completion.finish == Some(Finish::Filtered) {
        return Err(Failure::permanent(Cause::Declined, "the provider's content filter stopped the answer"));
    }
    Ok(())
}

/// LM Studio applies a schema to the thinking, and leaves the text empty. So thinking that is pure JSON
/// counts as the answer. Other thinking does not, since it may hold a draft that the model went on to reject.
pub fn answer_of(completion: &Completion) -> &str {
    let is_in_reasoning =
        completion.text.trim().is_empty() && serde_json::from_str::<Value>(&completion.reasoning).is_ok();
    if is_in_reasoning { &completion.reasoning } else { &completion.text }
}

pub fn extract_object(completion: &Completion, key: &str) -> Result<Value, Failure> {
    ensure_not_declined(completion)?;
    if completion.finish == Some(Finish::Length) {
        let cut_off = Failure { cause: Cause::OutOfTokens, ..Failure::retryable("the answer was cut off") };
        return endless_list::close(&completion.text, key).ok_or(cut_off);
    }
    let json = extract_json(answer_of(completion)).unwrap_or_default();
    match json.get(key) {
        Some(Value::Array(_)) => Ok(json),
        _ => Err(Failure::retryable(format!("the answer is not JSON with a list of `{key}`"))),
    }
}

/// The JSON in an answer. If a server does not enforce the schema, it may come in a code fence or after thinking.
fn extract_json(answer: &str) -> Option<Value> {
    if let Ok(json) = serde_json::from_str(answer) {
        return Some(json);
    }
    let text = private_text::split(answer).story;
    let braces = text.find('{')?..=text.rfind('}')?;
    serde_json::from_str(text.get(braces)?).ok()
}

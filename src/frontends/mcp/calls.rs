//! Answers `tools/call`.

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock};
use serde_json::{Value, json};

use super::questions::{self, Question};
use super::{Context, ProtocolResult, Server, arguments, blanks, form};
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;
use crate::{Error, Reply, Result, Tool, Vault};

/// A call either finishes, or stops to ask the person at the host about proposals.
enum Progress {
    Done(Result<Reply>),
    Asking(Question),
}

impl Server {
    pub(super) async fn answer_call(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> ProtocolResult<CallToolResponse> {
        let tool = self
            .tools
            .find(&request.name)
            .map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        let mut args = request.arguments.unwrap_or_default();
        if let Err(error) = self.prepare(tool, &mut args) {
            return Ok(response(Err(error)));
        }
        let (question, answer) = if let Some(state) = &request.request_state {
            match self.questions.take(state, tool) {
                Ok(question) => (question, questions::answer_in(request.input_responses)),
                Err(error) => return Ok(response(Err(error))),
            }
        } else {
            let may_ask = self.tools.asks_the_person() && questions::host_can_ask(&context);
            let question = match self.with_vault(|vault| self.start(vault, tool, &args, may_ask)).await? {
                Progress::Done(result) => return Ok(response(result)),
                Progress::Asking(question) => question,
            };
            if !questions::host_takes_requests(&context) {
                return self.questions.send_as_result(question);
            }
            let answer = questions::ask(&context, &question.form).await;
            (question, answer)
        };
        self.with_vault(|vault| response(finish(vault, question, &answer, &args))).await
    }

    fn prepare(&self, tool: Tool, args: &mut Fields) -> Result<()> {
        // Parsing comes first, so that a call inside a string is checked too.
        arguments::parse_strings(tool, args)?;
        if tool.name() == "apply" { self.tools.ensure_batch_is_served(args) } else { Ok(()) }
    }

    fn start(&self, vault: &Vault, tool: Tool, args: &Fields, may_ask: bool) -> Progress {
        if may_ask
            && tool.name() == "context"
            && let Some(form) = self.questions.before_brief(vault)
        {
            return Progress::Asking(Question { tool, form, receipt: None });
        }
        let result = run(vault, tool, args);
        if may_ask
            && tool.always_writes()
            && let Ok(receipt) = &result
            && let Some(form) = self.questions.after_write(vault, tool, receipt)
        {
            return Progress::Asking(Question { tool, form, receipt: result.ok() });
        }
        Progress::Done(result)
    }
}

fn finish(vault: &Vault, question: Question, answer: &Value, args: &Fields) -> Result<Reply> {
    let outcomes = question.form.decide(vault, answer);
    let mut reply = match question.receipt {
        Some(receipt) => receipt,
        None => run(vault, question.tool, args)?,
    };
    form::add_outcomes(&mut reply, outcomes);
    Ok(reply)
}

fn run(vault: &Vault, tool: Tool, args: &Fields) -> Result<Reply> {
    let mut reply = blanks::call(vault, tool, args.clone())?;
    if tool.name() == "context" && !args.flag("explain") {
        drop_explanation(&mut reply);
    }
    Ok(reply)
}

fn response(result: Result<Reply>) -> CallToolResponse {
    match result {
        Ok(reply) => reply_result(reply).into(),
        Err(error) => error_result(&error).into(),
    }
}

/// Some hosts show a model only the text and others only the structured content, so each holds the full answer.
fn tool_result(text: String, structured: Value, is_error: bool) -> CallToolResult {
    let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
    result.structured_content = Some(structured);
    result.is_error = Some(is_error);
    result
}

fn error_result(error: &Error) -> CallToolResult {
    tool_result(error.to_string(), json!({"error": error}), true)
}

/// MCP has no stream for warnings, so they are added to both forms of the reply.
fn reply_result(mut reply: Reply) -> CallToolResult {
    if !reply.warnings.is_empty() && reply.json.get("warnings").is_none() {
        reply.json["warnings"] = json!(reply.warnings);
    }
    for warning in &reply.warnings {
        reply.text += &format!("\n{warning}");
    }
    tool_result(reply.text, reply.json, reply.failed)
}

/// Drops a context's list of what was included and left out, which would cost the model as many tokens as the
/// context.
fn drop_explanation(context: &mut Reply) {
    let (text, tokens) = (context.json["text"].take(), context.json["tokens"].take());
    context.json = Value::from_iter([("text", text), ("tokens", tokens)]);
}

//! The person at an MCP host decides proposals through elicitation, in both revisions.

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::support::*;

fn host(table: &Table, flags: &str, modern: bool) -> Client {
    Client::declaring(json!({"elicitation": {}}), table, flags, modern)
}

fn death() -> Value {
    json!({"name": "jorah", "set": {"status": "deceased"}, "reason": "Fever"})
}

fn waiting(table: &Table) -> usize {
    table.json("review")["proposals"].as_array().unwrap().len()
}

/// Accepts the form with the same choice for every proposal.
fn choosing(form: &Value, choice: &str) -> Value {
    let ids = form["requestedSchema"]["properties"].as_object().unwrap().keys();
    json!({"action": "accept", "content": Value::from_iter(ids.map(|id| (id.clone(), choice)))})
}

/// Makes a call that must ask, and returns its result. `person` gets the form while the question is open.
fn call_and_answer(
    client: &mut Client,
    tool: &str,
    args: Value,
    person: impl FnOnce(&mut Client, &Value) -> Value,
) -> Value {
    let mut call = json!({"name": tool, "arguments": args});
    let first = client.ask("tools/call", call.clone());
    if first["method"] == "elicitation/create" {
        let answer = person(client, &first["params"]);
        client.write(&json!({"jsonrpc": "2.0", "id": first["id"], "result": answer}).to_string());
        return client.receive()["result"].take();
    }
    assert_eq!(first["result"]["resultType"], "input_required", "{first}");
    let (key, request) = first["result"]["inputRequests"].as_object().unwrap().iter().next().unwrap();
    assert_eq!(request["method"], "elicitation/create");
    call["inputResponses"] = json!({key: person(client, &request["params"])});
    call["requestState"] = first["result"]["requestState"].clone();
    client.ask("tools/call", call)["result"].take()
}

#[test]
fn the_person_approves_and_the_rest_of_the_batch_happens_once() {
    for modern in [false, true] {
        let table = Table::seagate();
        let tip = json!({"who": "jake", "resource": "gold", "delta": 1, "reason": "Tip"});
        let calls =
            json!([{"tool": "adjust_resource", "args": tip}, {"tool": "update_entity", "args": death()}]);
        let mut client = host(&table, "", modern);
        let result = call_and_answer(&mut client, "apply", json!({"calls": calls}), |client, form| {
            has(form["message"].as_str().unwrap(), &["Jorah", "\n+status: deceased\n", "Fever"]);
            // Neither the campaign nor the server is held while the person thinks.
            table.play(&["record-event 'A bell rang'"]);
            assert_eq!(client.call("adjust_resource", tip.clone())["isError"], false);
            choosing(form, "approve")
        });
        assert_eq!(result["structuredContent"]["decisions"][0]["outcome"], "approved", "{result}");
        assert_eq!(result["structuredContent"]["proposals"], json!([]));
        assert_eq!(
            (table.field("jorah", "status"), table.field("jake", "gold")),
            (json!("deceased"), json!(17))
        );
        assert_eq!(client.call("undo", json!({}))["structuredContent"]["error"]["code"], "forbidden");
    }
}

#[test]
fn only_an_accepted_choice_decides() {
    type Person = fn(&Value) -> Value;
    let people: [(Person, &str, usize); 6] = [
        (|form| choosing(form, "reject"), "rejected", 0),
        (|form| choosing(form, "later"), "proposed", 1),
        (|form| json!({"action": "decline", "content": choosing(form, "approve")["content"]}), "proposed", 1),
        (|_| json!({"action": "cancel"}), "proposed", 1),
        (|_| json!({"action": "accept", "content": {}}), "proposed", 1),
        (|_| json!({}), "proposed", 1),
    ];
    for modern in [false, true] {
        for (person, status, still_waiting) in people {
            let table = Table::seagate();
            let mut client = host(&table, "", modern);
            let result = call_and_answer(&mut client, "update_entity", death(), |_, form| person(form));
            assert_eq!(result["structuredContent"]["status"], status, "{result}");
            assert_eq!(waiting(&table), still_waiting);
            assert_ne!(table.field("jorah", "status"), "deceased");
            assert_eq!(client.call("context", json!({"message": "I wait"}))["isError"], false);
        }
    }
}

#[test]
fn what_waited_already_is_asked_before_a_brief_and_again_at_the_end_of_the_session() {
    for modern in [false, true] {
        let table = Table::seagate();
        table.play(&["set-scene --situation 'The pier burns' --unsure --agent"]);
        let mut client = host(&table, "", modern);
        let brief = call_and_answer(&mut client, "context", json!({"message": "I look"}), |_, form| {
            choosing(form, "approve")
        });
        has(brief["structuredContent"]["text"].as_str().unwrap(), &["The pier burns"]);

        call_and_answer(&mut client, "update_entity", death(), |_, form| choosing(form, "later"));
        call_and_answer(&mut client, "end_session", json!({}), |_, form| choosing(form, "reject"));
        assert_eq!(waiting(&table), 0);
    }
}

#[test]
fn a_proposal_that_went_stale_during_the_question_is_kept() {
    let table = Table::seagate();
    let args = json!({"name": "pip", "set": {"role": "lookout"}, "unsure": true});
    let result = call_and_answer(&mut host(&table, "", true), "update_entity", args, |_, form| {
        table.play(&["update-entity pip --set role=cook"]);
        choosing(form, "approve")
    });
    assert_eq!(result["structuredContent"]["decisions"][0]["error"]["code"], "bad-proposal");
    assert_eq!((table.field("pip", "role"), waiting(&table)), (json!("cook"), 1));
}

#[test]
fn a_proposal_that_touches_a_secret_is_never_put_to_the_person() {
    let table = Table::seagate();
    let secret = json!({"name": "the-tidewife", "set": {"role": "queen"}, "unsure": true});
    let calls =
        json!([{"tool": "update_entity", "args": secret}, {"tool": "update_entity", "args": death()}]);
    call_and_answer(&mut host(&table, "--gm", true), "apply", json!({"calls": calls}), |_, form| {
        lacks(&form.to_string(), &["tidewife", "queen"]);
        choosing(form, "approve")
    });
    assert_eq!((table.field("jorah", "status"), waiting(&table)), (json!("deceased"), 1));
}

#[test]
fn an_answer_counts_only_for_an_open_question() {
    let table = Table::seagate();
    let mut client = host(&table, "", true);
    let mut call = json!({"name": "update_entity", "arguments": death()});
    let question = client.ask("tools/call", call.clone())["result"].take();
    let form = &question["inputRequests"]["proposals"]["params"];
    let mut answer = |state: &Value, choice: &str| {
        call["inputResponses"] = json!({"proposals": choosing(form, choice)});
        call["requestState"] = state.clone();
        client.ask("tools/call", call.clone())["result"]["isError"].take()
    };
    assert_eq!(answer(&json!("0123"), "approve"), true);
    assert_eq!(answer(&question["requestState"], "later"), false);
    assert_eq!(answer(&question["requestState"], "approve"), true);
    assert_eq!(waiting(&table), 1);
}

#[test]
fn no_one_is_asked_without_forms_or_where_the_server_may_not_ask() {
    for modern in [false, true] {
        let table = Table::seagate();
        let mut links_only = Client::declaring(json!({"elicitation": {"url": {}}}), &table, "", modern);
        assert_eq!(links_only.call("update_entity", death())["structuredContent"]["status"], "proposed");
        for flags in ["--no-elicitation", "--as jake", "--as-of 4", "--tools context"] {
            let brief = host(&table, flags, modern).call("context", json!({"message": "I wait"}));
            assert_eq!(brief["isError"], false, "{flags}");
        }
    }
}

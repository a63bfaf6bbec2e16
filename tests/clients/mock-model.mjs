// An OpenAI-compatible endpoint that narrates, and reads turns for their state, by fixed rules.
//
// "I pay 4 gold." gets "Reply 1. Marlena takes 4 gold.", which is read as 4 gold less for the PC.
// Each time that the same words are sent again the price rises by one, so a swipe shows in the gold.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * @typedef {{ role: string, content: string | null, tool_calls?: object[] }} Message
 * @typedef {object} ChatRequest
 * @property {Message[]} messages
 * @property {boolean} [stream]
 * @property {{ include_usage?: boolean }} [stream_options]
 * @property {{ function: { name: string } }[]} [tools]
 * @property {{ json_schema?: { name: string } }} [response_format]
 */

export const MODEL = "mock";
export const MODEL_KEY = "key-of-the-mock-model";
const USAGE = { prompt_tokens: 11, completion_tokens: 7, total_tokens: 18 };

export class MockModel {
  /** @type {ChatRequest[]} What the narrator was sent. The state reader's requests are left out. */
  requests = [];
  /** Ends in `/v1`. */
  url = "";
  /** @type {Map<string, number>} */
  #timesSent = new Map();
  #server = createServer((request, response) => this.#respond(request, response));

  static async start() {
    const model = new MockModel();
    await once(model.#server.listen(0, "127.0.0.1"), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (model.#server.address());
    model.url = `http://127.0.0.1:${port}/v1`;
    return model;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  /**
   * @param {import("node:http").IncomingMessage} request
   * @param {import("node:http").ServerResponse} response
   */
  async #respond(request, response) {
    if (request.headers.authorization !== `Bearer ${MODEL_KEY}`) {
      return sendJson(response, 401, { error: { message: "the mock model got the wrong key" } });
    }
    if (request.method === "GET") {
      return sendJson(response, 200, {
        object: "list",
        data: [{ id: MODEL, object: "model", created: 0, owned_by: "tests" }],
      });
    }
    // A server that is stopped may hang up in mid-request.
    const body = /** @type {ChatRequest | undefined} */ (await json(request).catch(() => undefined));
    if (!body) return response.destroy();

    const step = body.response_format?.json_schema?.name;
    const message = step ? assistant(JSON.stringify(readTurn(step, body.messages))) : this.#narrate(body);
    const finish_reason = message.tool_calls ? "tool_calls" : "stop";
    const head = { id: "chatcmpl-mock", created: 0, model: MODEL };
    if (!body.stream) {
      const choices = [{ index: 0, message, finish_reason }];
      return sendJson(response, 200, { ...head, object: "chat.completion", choices, usage: USAGE });
    }
    const chunks = [
      ...deltas(message).map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
      { choices: [{ index: 0, delta: {}, finish_reason }] },
      ...(body.stream_options?.include_usage ? [{ choices: [], usage: USAGE }] : []),
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const chunk of chunks) {
      response.write(`data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...chunk })}\n\n`);
    }
    response.end("data: [DONE]\n\n");
  }

  /**
   * @param {ChatRequest} request
   * @returns {Message}
   */
  #narrate(request) {
    this.requests.push(request);
    const { messages, tools } = request;
    const opening = `Reply ${this.requests.length}.`;
    const last = messages.at(-1);
    if (last?.role === "tool") return assistant(`${opening} The bell says ${last.content}.`);
    if (tools) {
      const call = { name: tools[0].function.name, arguments: '{"bell":"harbor"}' };
      return { role: "assistant", content: null, tool_calls: [{ id: "call-1", type: "function", function: call }] };
    }

    const speaker = messages[0].content?.match(/^Write (.+?)'s next reply/)?.[1] ?? "Marlena";
    // The brief comes before the player's words, in the same message.
    const words =
      messages
        .findLast(({ role }) => role === "user")
        ?.content?.split("\n")
        .at(-1) ?? "";
    const offer = words.match(/I pay (\d+) gold/);
    if (!offer) return assistant(`${opening} ${speaker} nods.`);
    const timesSent = this.#timesSent.get(words) ?? 0;
    this.#timesSent.set(words, timesSent + 1);
    return assistant(`${opening} ${speaker} takes ${Number(offer[1]) + timesSent} gold.`);
  }
}

/**
 * @param {string} step The name of the reader's schema: `triage` or `analysis`.
 * @param {Message[]} messages
 */
function readTurn(step, messages) {
  const turn = messages
    .find(({ role }) => role === "user")
    ?.content?.split("## The turn\n")
    .at(-1);
  const payment = turn?.match(/takes (\d+) gold/);
  if (step === "triage") return { event: "", changed: payment ? ["belongings"] : [] };
  if (!payment) return { changes: [] };
  const args = { who: "you", resource: "gold", delta: -Number(payment[1]) };
  return { changes: [{ kind: "adjust_resource", quote: payment[0], args, momentary: false, confidence: "high" }] };
}

/**
 * @param {string} content
 * @returns {Message}
 */
function assistant(content) {
  return { role: "assistant", content };
}

/**
 * @param {Message} message
 * @returns {object[]} The message as a stream's pieces, a word at a time.
 */
function deltas({ role, content, tool_calls }) {
  if (tool_calls) return [{ role, tool_calls: tool_calls.map((call, index) => ({ index, ...call })) }];
  return [{ role }, ...(content ?? "").split(/(?= )/).map((word) => ({ content: word }))];
}

/**
 * @param {import("node:http").ServerResponse} response
 * @param {number} status
 * @param {object} body
 */
function sendJson(response, status, body) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

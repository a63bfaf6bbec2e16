// Tries `palimpsest serve` with the official OpenAI TypeScript client. Run it through with-serve.mjs.

import assert from "node:assert/strict";

import OpenAI, { AuthenticationError } from "openai";

/** @type {OpenAI.ChatCompletionTool[]} */
const tools = [
  {
    type: "function",
    function: { name: "listen", parameters: { type: "object", properties: { bell: { type: "string" } } } },
  },
];

class Chat {
  /** @type {OpenAI.ChatCompletionMessageParam[]} */
  messages = [{ role: "system", content: "Narrate." }];

  /**
   * @param {OpenAI} client
   * @param {boolean} isStream
   */
  constructor(client, isStream) {
    this.client = client;
    this.isStream = isStream;
  }

  /**
   * @param {OpenAI.ChatCompletionMessageParam} message
   * @param {object} [options]
   * @returns {Promise<OpenAI.ChatCompletion>}
   */
  async complete(message, options) {
    this.messages.push(message);
    const request = { model: "mock", messages: this.messages, ...options };
    const { completions } = this.client.chat;
    const completion = this.isStream
      ? await completions.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion()
      : await completions.create(request);
    this.messages.push(completion.choices[0].message);
    return completion;
  }

  /**
   * @param {string} words
   * @param {object} [options]
   */
  say(words, options) {
    return this.complete({ role: "user", content: words }, options);
  }
}

/** @param {OpenAI.ChatCompletion} completion */
function text({ choices: [choice] }) {
  assert.equal(choice.finish_reason, "stop");
  return choice.message.content ?? "";
}

/**
 * @param {Chat} chat
 * @param {number} price
 * @param {number} goldLeft
 */
async function play(chat, price, goldLeft) {
  const paid = await chat.say(`I pay ${price} gold.`);
  assert.match(text(paid), RegExp(`Marlena takes ${price} gold.$`));
  assert.equal(paid.usage?.total_tokens, 18);

  const [call] = (await chat.say("I listen for the bell.", { tools })).choices[0].message.tool_calls ?? [];
  assert(call.type === "function");
  assert.deepEqual([call.function.name, call.function.arguments], ["listen", '{"bell":"harbor"}']);
  const heard = await chat.complete({ role: "tool", tool_call_id: call.id, content: "noon" }, { tools });
  assert.match(text(heard), /The bell says noon.$/);

  await chat.say("!update");
  assert.match(text(await chat.say("!status")), RegExp(`gold ${goldLeft}\\b`));
  assert.match(text(await chat.say("I wave.")), /Marlena nods.$/);
}

const client = new OpenAI({ maxRetries: 0, timeout: 60_000 });
assert.deepEqual(
  (await client.models.list()).data.map((model) => model.id),
  ["mock"],
);
// Jake starts with 15 gold, and the second chat goes on with the same campaign.
for (const { isStream, price, goldLeft } of [
  { isStream: false, price: 2, goldLeft: 13 },
  { isStream: true, price: 4, goldLeft: 9 },
]) {
  await assert.rejects(
    new Chat(client.withOptions({ apiKey: "wrong" }), isStream).say("I pay 9 gold."),
    (error) => error instanceof AuthenticationError && error.message.includes("Palimpsest"),
  );
  await play(new Chat(client, isStream), price, goldLeft);
  console.log(`OpenAI, TypeScript, ${isStream ? "streaming" : "not streaming"}: ${goldLeft} gold left`);
}

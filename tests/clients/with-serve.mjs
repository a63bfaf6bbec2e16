// Runs a client against a freshly served campaign: with-serve.mjs BINARY COMMAND...
// The client finds the server in OPENAI_BASE_URL and OPENAI_API_KEY.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";

import { ServedCampaign } from "./served-campaign.mjs";

const [binary, command, ...args] = process.argv.slice(2);

await ServedCampaign.during(binary, async ({ url, key, model }) => {
  const env = { ...process.env, OPENAI_BASE_URL: url, OPENAI_API_KEY: key };
  const [code] = await once(spawn(command, args, { env, stdio: "inherit" }), "exit");
  assert.equal(code, 0, `the exit code of ${args.join(" ")}`);

  for (const { messages } of model.requests) {
    const prompt = JSON.stringify(messages);
    assert.match(prompt, /<campaign_record>/, "a request had no brief");
    assert.doesNotMatch(prompt, /!status|!update/, "a command reached the model");
  }
});

// Tries `/mcp` of `palimpsest serve` with the official TypeScript client. Run it through with-serve.mjs.

import assert from "node:assert/strict";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const { OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: serverKey = "" } = process.env;

/**
 * @param {"legacy" | { pin: string }} mode
 * @param {string} key
 */
async function connect(mode, key) {
  const client = new Client({ name: "check", version: "1" }, { versionNegotiation: { mode } });
  const requestInit = { headers: { Authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", baseUrl), { requestInit }));
  return client;
}

await assert.rejects(connect("legacy", "wrong"), /Palimpsest/);

let gold = 15;
for (const [mode, revision] of /** @type {const} */ ([
  ["legacy", "2025-11-25"],
  [{ pin: "2026-07-28" }, "2026-07-28"],
])) {
  const client = await connect(mode, serverKey);
  assert.equal(client.getNegotiatedProtocolVersion(), revision);
  const names = (await client.listTools()).tools.map((tool) => tool.name);
  assert(names.includes("advance_clock") && !names.includes("approve"));

  const tip = { name: "adjust_resource", arguments: { who: "jake", resource: "gold", delta: 1, reason: "A tip" } };
  await Promise.all(Array.from({ length: 10 }, () => client.callTool(tip)));
  gold += 10;
  const brief = await client.callTool({ name: "context", arguments: { message: "the token" } });
  assert.match(brief.structuredContent.text, RegExp(`gold ${gold}\\b`));

  const refusal = await client.callTool({ name: "show", arguments: { name: "the-tidewife" } });
  assert(refusal.isError && refusal.structuredContent.error.code === "unknown-name");

  const { uri } = (await client.listResources()).resources.find((note) => note.name === "marlena");
  assert.match((await client.readResource({ uri })).contents[0].text, /component dealer/);
  assert.match((await client.getPrompt({ name: "narrator" })).messages[0].content.text, /Temperament/);
  await client.close();
  console.log(`MCP over HTTP, TypeScript, ${revision}: ${names.length} tools`);
}

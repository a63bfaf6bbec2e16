// Tries `palimpsest mcp` with the official TypeScript client: mcp-stdio.mjs BINARY

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const command = process.argv[2];
const capabilities = { elicitation: { form: {} } };

async function approveAll({ params }) {
  assert.match(params.message, /Jorah/);
  const ids = Object.keys(params.requestedSchema.properties);
  return { action: "accept", content: Object.fromEntries(ids.map((id) => [id, "approve"])) };
}

for (const [mode, revision] of [
  ["legacy", "2025-11-25"],
  [{ pin: "2026-07-28" }, "2026-07-28"],
]) {
  const home = mkdtempSync(`${tmpdir()}/palimpsest-`);
  execFileSync(command, ["init", "--demo", `${home}/seagate`]);
  const client = new Client({ name: "check", version: "1" }, { versionNegotiation: { mode }, capabilities });
  client.setRequestHandler("elicitation/create", approveAll);
  const env = { PALIMPSEST_CACHE_DIR: `${home}/cache` };
  await client.connect(new StdioClientTransport({ command, args: ["-C", `${home}/seagate`, "mcp"], env }));
  assert.equal(client.getNegotiatedProtocolVersion(), revision);
  const names = (await client.listTools()).tools.map((tool) => tool.name);
  assert(names.includes("advance_clock") && !names.includes("approve"));

  const tip = { name: "adjust_resource", arguments: { who: "jake", resource: "gold", delta: 1, reason: "A tip" } };
  await Promise.all(Array.from({ length: 10 }, () => client.callTool(tip)));
  const brief = await client.callTool({ name: "context", arguments: { message: "the token" } });
  assert.match(brief.structuredContent.text, /gold 25/);

  const refusal = await client.callTool({ name: "show", arguments: { name: "the-tidewife" } });
  assert(refusal.isError && refusal.structuredContent.error.code === "unknown-name");

  const calls = [{ tool: "update_entity", args: JSON.stringify({ name: "jorah", set: ["status=deceased"] }) }];
  const turn = await client.callTool({ name: "apply", arguments: { turn: "5-1", reply: "Jorah dies.", calls } });
  assert.equal(turn.structuredContent.decisions[0].outcome, "approved");
  const jorah = await client.callTool({ name: "show", arguments: { name: "jorah" } });
  assert.equal(jorah.structuredContent.frontmatter.status, "deceased");

  const { uri } = (await client.listResources()).resources.find((note) => note.name === "marlena");
  assert.match((await client.readResource({ uri })).contents[0].text, /component dealer/);
  assert.match((await client.getPrompt({ name: "narrator" })).messages[0].content.text, /Temperament/);
  await client.close();
  rmSync(home, { recursive: true });
  console.log(`MCP over stdio, TypeScript, ${revision}: ${names.length} tools`);
}

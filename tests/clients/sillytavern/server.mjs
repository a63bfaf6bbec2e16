// SillyTavern's own server, on a fresh data folder, and set to call nothing outside this machine.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const START_TIMEOUT_MS = 300_000;

/** No downloads and no updates. JSON is YAML, and SillyTavern fills in the rest. */
const CONFIG = {
  listen: false,
  browserLaunch: { enabled: false },
  whitelistDockerHosts: false,
  extensions: { enabled: true, autoUpdate: false, models: { autoDownload: false } },
  enableDownloadableTokenizers: false,
  enableServerPlugins: false,
  enableServerPluginsAutoUpdate: false,
  logging: { enableAccessLog: false, minLogLevel: 2 },
};

/** The bundled extensions that can call other services. */
const DISABLED_EXTENSIONS = [
  "assets",
  "attachments",
  "caption",
  "expressions",
  "gallery",
  "stable-diffusion",
  "translate",
  "tts",
  "vectors",
];

/**
 * @param {string} packageDir The `sillytavern` package.
 * @param {string} userName
 * @returns {Promise<{ origin: string, stop: () => Promise<void> }>} `stop` also removes the data.
 */
export async function startServer(packageDir, userName) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "sillytavern-"));
  const port = await freePort();
  const args = ["server.js", ...writeSettings(packageDir, folder, userName), "--port", String(port)];
  const server = spawn(process.execPath, args, { cwd: packageDir, stdio: ["ignore", "ignore", "pipe"] });
  // Shown only if it fails to start: installed from npm, it logs an error for every thumbnail.
  let errors = "";
  server.stderr.on("data", (text) => (errors += text));

  const stop = async () => {
    if (server.kill()) await once(server, "exit");
    fs.rmSync(folder, { recursive: true, force: true });
  };
  const origin = `http://127.0.0.1:${port}`;
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (server.exitCode === null && server.signalCode === null && Date.now() < deadline) {
    const response = await fetch(origin, { method: "HEAD" }).catch(() => undefined);
    if (response?.ok) return { origin, stop };
    await sleep(250);
  }
  await stop();
  throw new Error(`SillyTavern did not start:\n${errors}`);
}

/**
 * @param {string} packageDir
 * @param {string} folder
 * @param {string} userName
 * @returns {string[]} The server's flags that name what was written.
 */
function writeSettings(packageDir, folder, userName) {
  const settings = JSON.parse(fs.readFileSync(path.join(packageDir, "default/content/settings.json"), "utf8"));
  // Left alone, the page would call the AI Horde as soon as it opens.
  Object.assign(settings, { firstRun: false, username: userName, main_api: "openai" });
  Object.assign(settings.oai_settings, { chat_completion_source: "custom", custom_url: "" });
  Object.assign(settings.power_user, {
    auto_connect: false,
    reduced_motion: true,
    confirm_message_delete: false,
    personas: { [settings.user_avatar]: userName },
  });
  Object.assign(settings.extension_settings, { disabledExtensions: DISABLED_EXTENSIONS, notifyUpdates: false });

  const config = path.join(folder, "config.yaml");
  const data = path.join(folder, "data");
  fs.mkdirSync(path.join(data, "default-user"), { recursive: true });
  fs.writeFileSync(path.join(data, "default-user/settings.json"), JSON.stringify(settings));
  // Webpack's cache stays with the install, or each start would build the page's libraries again.
  const cache = path.join(packageDir, "dist/_webpack");
  fs.mkdirSync(cache, { recursive: true });
  fs.symlinkSync(cache, path.join(data, "_webpack"));
  fs.writeFileSync(config, JSON.stringify(CONFIG));
  return ["--configPath", config, "--dataRoot", data];
}

async function freePort() {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = /** @type {net.AddressInfo} */ (probe.address());
  await once(probe.close(), "close");
  return port;
}

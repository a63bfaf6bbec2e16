// A fresh copy of the demo campaign, with `palimpsest serve` in front of the mock model.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";

import { MockModel, MODEL, MODEL_KEY } from "./mock-model.mjs";

export class ServedCampaign {
  key = "key-of-the-test-server";
  /** Ends in `/v1`. It stays the same after a restart. */
  url = "";
  /** @type {string[]} What `serve` has printed since its first line. */
  log = [];
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #server;
  #home = mkdtempSync(`${tmpdir()}/palimpsest-`);
  #binary;
  folder = `${this.#home}/seagate`;

  /**
   * @param {string} binary
   * @param {MockModel} model
   */
  constructor(binary, model) {
    this.#binary = binary;
    this.model = model;
  }

  /**
   * Serves a campaign while `use` runs. If that fails, what `serve` printed is shown.
   * @param {string} binary
   * @param {(campaign: ServedCampaign) => Promise<void>} use
   */
  static async during(binary, use) {
    const campaign = new ServedCampaign(binary, await MockModel.start());
    try {
      execFileSync(binary, ["init", "--demo", campaign.folder], { env: campaign.#environment() });
      await campaign.#start("0");
      await use(campaign);
    } catch (error) {
      console.error(["`serve` printed:", ...campaign.log].join("\n  "));
      throw error;
    } finally {
      await campaign.#stop();
      campaign.model.stop();
      rmSync(campaign.#home, { recursive: true });
    }
  }

  async restart() {
    assert.equal(await this.#stop(), 0, "the exit code of `serve` after SIGTERM");
    await this.#start(new URL(this.url).port);
  }

  /**
   * Runs a command on the campaign, as its GM would in another terminal.
   * @param {string[]} args
   * @returns {any} What `--json` prints.
   */
  command(...args) {
    const options = { env: this.#environment(), encoding: /** @type {const} */ ("utf8") };
    return JSON.parse(execFileSync(this.#binary, ["-C", this.folder, "--json", ...args], options));
  }

  /** Nothing is inherited, so that a developer's own endpoint is never called. */
  #environment() {
    return {
      HOME: this.#home,
      PALIMPSEST_CACHE_DIR: `${this.#home}/cache`,
      PALIMPSEST_KEY: MODEL_KEY,
      PALIMPSEST_SERVE_KEY: this.key,
    };
  }

  /** @param {string} port */
  async #start(port) {
    const args = ["-C", this.folder, "--json", "serve", "--port", port, "--url", this.model.url, "--model", MODEL];
    const server = spawn(this.#binary, args, { env: this.#environment(), stdio: ["ignore", "pipe", "inherit"] });
    this.#server = server;
    this.url = await new Promise((resolve, reject) => {
      createInterface(server.stdout).on("line", (line) => {
        const { url, text } = JSON.parse(line);
        if (url) resolve(url);
        else this.log.push(text ?? line);
      });
      server.once("close", (code) => reject(new Error(`\`serve\` exited with ${code} as it started`)));
    });
  }

  /** @returns {Promise<number | null | undefined>} The exit code. */
  async #stop() {
    if (this.#server?.kill()) await once(this.#server, "close");
    return this.#server?.exitCode;
  }
}

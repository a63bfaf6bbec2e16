// Drives a real SillyTavern (1.19) in headless Chromium, as a user would.

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

import { MODEL } from "../mock-model.mjs";
import { START_TIMEOUT_MS, startServer } from "./server.mjs";

/**
 * @typedef {object} Message
 * @property {string} name
 * @property {'user' | 'assistant' | 'system'} role `system` is hidden from the model.
 * @property {string} text
 */

/** @typedef {{ name: string, description: string, greeting: string }} Character */

const ACTION_TIMEOUT_MS = 30_000;

const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-sync",
  "--disable-background-networking",
  "--disable-component-update",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export class SillyTavern {
  /** @type {import('playwright-core').Page} For whatever has no method here. */
  page;
  /** @type {import('playwright-core').Browser | undefined} */
  browser;
  /** @type {Awaited<ReturnType<typeof startServer>> | undefined} */
  server;

  /**
   * Starts SillyTavern with a fresh data folder, and opens its page.
   * @param {object} options
   * @param {string} options.packageDir The `sillytavern` package, with `playwright-core` beside it.
   * @param {string} options.userName
   */
  static async start({ packageDir, userName }) {
    const root = path.resolve(packageDir);
    const { chromium } = createRequire(path.join(root, "package.json"))("playwright-core");
    const executablePath = findChromium();
    const tavern = new SillyTavern();
    try {
      tavern.server = await startServer(root, userName);
      tavern.browser = await chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
      const page = await tavern.browser.newPage({ viewport: { width: 1100, height: 800 }, reducedMotion: "reduce" });
      tavern.page = page;
      page.setDefaultTimeout(ACTION_TIMEOUT_MS);
      // The server would relay these to the AI Horde.
      await page.route("**/api/horde/**", (route) => route.abort());
      await page.goto(tavern.server.origin, { timeout: START_TIMEOUT_MS });
      await page.waitForFunction(() => "SillyTavern" in globalThis, null, { polling: 250, timeout: START_TIMEOUT_MS });
      await page.locator(".welcomePanel").waitFor({ timeout: START_TIMEOUT_MS });
      return tavern;
    } catch (error) {
      await tavern.stop();
      throw error;
    }
  }

  /** Stops the browser and the server, and removes the data. */
  async stop() {
    await this.browser?.close();
    await this.server?.stop();
  }

  /**
   * Fills in API Connections, and presses Connect.
   * @param {{ url: string, key: string }} endpoint The URL ends in `/v1`.
   */
  async connect({ url, key }) {
    const { page } = this;
    await page.click("#API-status-top");
    await page.fill("#custom_api_url_text", url);
    await page.fill("#api_key_custom", key);
    await page.fill("#custom_model_id", MODEL);
    await Promise.all([page.waitForResponse("**/chat-completions/status"), page.click("#api_button_openai")]);
    await this.until(() => globalThis.SillyTavern.getContext().onlineStatus !== "no_connection");
    await page.click("#API-status-top");
  }

  /**
   * Creates a character, by the route that the form posts to, and opens a chat.
   * @param {Character} character
   */
  async createCharacter(character) {
    await this.page.evaluate(async ({ name, description, greeting }) => {
      const context = () => globalThis.SillyTavern.getContext();
      const response = await fetch("/api/characters/create", {
        method: "POST",
        headers: context().getRequestHeaders(),
        body: JSON.stringify({ ch_name: name, description, first_mes: greeting }),
      });
      if (!response.ok) throw new Error(`could not create ${name}: ${response.status}`);
      const avatar = await response.text();
      await context().getCharacters();
      await context().selectCharacterById(context().characters.findIndex((c) => c.avatar === avatar));
    }, character);
  }

  /** @param {string[]} names Characters, who all answer each message, in this order. The group's chat is opened. */
  async createGroup(names) {
    await this.page.evaluate(
      async (members) => {
        const context = globalThis.SillyTavern.getContext();
        const groups = await import("/scripts/group-chats.js");
        const response = await fetch("/api/groups/create", {
          method: "POST",
          headers: context.getRequestHeaders(),
          body: JSON.stringify({ name: "Group", members, activation_strategy: groups.group_activation_strategy.LIST }),
        });
        const { id } = await response.json();
        await context.getCharacters();
        await groups.openGroupById(id);
      },
      names.map((name) => `${name}.png`),
    );
  }

  /**
   * Changes Chat Completion settings, such as `{ stream_openai: false }`.
   * @param {Record<string, unknown>} settings
   */
  async configure(settings) {
    await this.page.evaluate((values) => {
      Object.assign(globalThis.SillyTavern.getContext().chatCompletionSettings, values);
    }, settings);
  }

  /** @param {string} text Sent, and the reply awaited. It may be empty. */
  async send(text) {
    await this.page.fill("#send_textarea", text);
    await this.generating(() => this.press("#send_but"));
  }

  /** Swipes right from the newest version of the last reply, which asks for another. */
  async swipe() {
    await this.generating(() => this.press(".last_mes .swipe_right"));
  }

  /** Swipes left, to the version before. Nothing is sent. */
  async swipeBack() {
    await this.awaiting("MESSAGE_SWIPED", () => this.press(".last_mes .swipe_left"));
  }

  async regenerate() {
    await this.generating(() => this.press("#option_regenerate"));
  }

  async continue() {
    await this.generating(() => this.press("#option_continue"));
  }

  /** @returns {Promise<string>} What the model wrote for the user. It is left in the box, unsent. */
  async impersonate() {
    await this.generating(() => this.press("#option_impersonate"));
    return this.page.inputValue("#send_textarea");
  }

  /**
   * @param {number} index 0 is the greeting, and -1 the last message.
   * @param {string} text
   */
  async edit(index, text) {
    const message = await this.selector(index);
    await this.press(`${message} .mes_edit`);
    await this.page.fill("#curEditTextarea", text);
    await this.awaiting("MESSAGE_UPDATED", () => this.press(`${message} .mes_edit_done`));
  }

  /** @param {number} index The one message to delete, with all its swipes. */
  async delete(index) {
    const message = await this.selector(index);
    await this.press(`${message} .mes_edit`);
    await this.page.waitForSelector("#curEditTextarea");
    await this.awaiting("MESSAGE_DELETED", () => this.press(`${message} .mes_edit_delete`));
  }

  /** @param {number} index The last message of the branch, which becomes the open chat. */
  async branch(index) {
    const message = await this.selector(index);
    await this.awaiting("CHAT_CHANGED", () => this.press(`${message} .mes_create_branch`));
  }

  /** @returns {Promise<string>} The open chat's name, for `openChat`. */
  chatName() {
    return this.page.evaluate(() => globalThis.SillyTavern.getContext().getCurrentChatId());
  }

  /** @param {string} name Another chat with the same character. */
  async openChat(name) {
    await this.page.evaluate((chat) => globalThis.SillyTavern.getContext().openCharacterChat(chat), name);
  }

  /**
   * @param {string} script A slash command, such as `/gen Name this chat.`
   * @returns {Promise<string>} Its result.
   */
  command(script) {
    return this.page.evaluate(async (text) => {
      const result = await globalThis.SillyTavern.getContext().executeSlashCommandsWithOptions(text);
      return result.pipe;
    }, script);
  }

  /** @returns {Promise<Message[]>} The chat as it stands. */
  chat() {
    return this.page.evaluate(() =>
      globalThis.SillyTavern.getContext().chat.map((message) => ({
        name: message.name,
        role: message.is_system ? "system" : message.is_user ? "user" : "assistant",
        text: message.mes,
      })),
    );
  }

  /**
   * Fires a button's click. Many show only on hover or in a menu, and toasts cover others.
   * @private
   * @param {string} selector
   */
  press(selector) {
    return this.page.dispatchEvent(selector, "click");
  }

  /**
   * @private
   * @param {number} index
   */
  async selector(index) {
    const id = index < 0 ? (await this.chat()).length + index : index;
    return `#chat .mes[mesid="${id}"]`;
  }

  /**
   * @private
   * @param {() => unknown} condition Runs in the page.
   */
  until(condition) {
    return this.page.waitForFunction(condition, null, { polling: 50 });
  }

  /**
   * @private
   * @param {() => Promise<unknown>} action
   */
  generating(action) {
    return this.awaiting("GENERATION_ENDED", action);
  }

  /**
   * Acts, then waits for one of SillyTavern's events, and for the page to come to rest.
   * @private
   * @param {string} event
   * @param {() => Promise<unknown>} action
   */
  async awaiting(event, action) {
    await this.page.evaluate(async (name) => {
      const { eventSource, eventTypes } = globalThis.SillyTavern.getContext();
      const watch = { seen: false, app: await import("/script.js") };
      globalThis.driverWatch = watch;
      eventSource.once(eventTypes[name], () => {
        watch.seen = true;
      });
    }, event);
    await action();
    await this.until(() => {
      const { seen, app } = globalThis.driverWatch;
      const { generating, swiping } = document.body.dataset;
      return seen && !generating && !swiping && !app.isGenerating() && !app.isChatSaving && !app.streamingProcessor;
    });
  }
}

function findChromium() {
  const found = (process.env.PATH ?? "")
    .split(path.delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
  if (!found) throw new Error("chromium is not on the PATH");
  return found;
}

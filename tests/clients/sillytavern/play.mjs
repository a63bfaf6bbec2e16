// Plays SillyTavern through `palimpsest serve`, and checks that the campaign holds the chat that stands:
// play.mjs BINARY SILLYTAVERN_PACKAGE

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { ServedCampaign } from "../served-campaign.mjs";
import { SillyTavern } from "./driver.mjs";

const START_GOLD = 20_000;
const MARLENA = {
  name: "Marlena",
  description: "{{char}} sells spell components.",
  greeting: '"Shut the door, {{user}}."',
};
const PIP = { name: "Pip", description: "{{char}} picks pockets.", greeting: "Pip slips in." };

class Game {
  /** @type {string[]} The story of the chats before the open one. */
  earlierChats = [];
  isGroup = false;

  /**
   * @param {SillyTavern} tavern
   * @param {ServedCampaign} campaign
   */
  constructor(tavern, campaign) {
    this.tavern = tavern;
    this.campaign = campaign;
  }

  /** @param {number[]} prices They double from turn to turn, so that a wrong total shows which turn is to blame. */
  async pay(...prices) {
    for (const price of prices) await this.tavern.send(`I pay ${price} gold.`);
  }

  /** @param {string} words The start of a message in the open chat. */
  async indexOf(words) {
    return (await this.tavern.chat()).findIndex(({ text }) => text.startsWith(words));
  }

  /** @returns {Promise<string[]>} The open chat as a transcript has it: no greetings, commands or answers to them. */
  async story() {
    let isStory = false;
    const messages = (await this.tavern.chat()).filter(({ role, text }) => {
      if (role === "user") isStory = !text.startsWith("!");
      return isStory;
    });
    return messages.map(({ role, name, text }) => {
      if (role === "user") return `> **${name}:** ${text}`;
      return this.isGroup ? `**${name}:** ${text}` : text;
    });
  }

  /** @returns {string[]} The paragraphs of the session's transcript. */
  transcript() {
    const note = readFileSync(`${this.campaign.folder}/sessions/session-05.md`, "utf8");
    return note.split("## Transcript\n")[1].trim().split(/\n+/);
  }

  /** @returns {string} All that the narrator was last sent. */
  lastPrompt() {
    return this.campaign.model.requests
      .at(-1)
      .messages.map(({ content }) => content)
      .join("\n");
  }

  /**
   * Brings the notes level with the chat, and compares the two.
   * @param {string} label
   * @param {number} spent In the whole game so far.
   */
  async check(label, spent) {
    await this.tavern.send("!update");
    const story = [...this.earlierChats, ...(await this.story())];
    assert.deepEqual(this.transcript(), story);
    assert.equal(this.campaign.command("show", "jake").frontmatter.gold, START_GOLD - spent);
    console.log(`SillyTavern, ${label}: ${story.length} messages, ${spent} gold spent`);
  }
}

/** @param {Game} game */
async function tenTurns(game) {
  const { tavern } = game;
  await game.pay(10, 20, 40);
  await tavern.swipe(); // 41
  await game.pay(80);
  await tavern.swipe(); // 81
  await tavern.swipeBack(); // 80 again
  await game.pay(160, 320);
  await tavern.edit((await game.indexOf("I pay 20 gold")) + 1, "Marlena relents, and takes 22 gold.");
  await game.pay(640, 1280);
  const deleted = await game.indexOf("I pay 160 gold");
  await tavern.delete(deleted + 1);
  await tavern.delete(deleted);
  await tavern.configure({ stream_openai: false });
  await game.pay(2560);
  await tavern.configure({ stream_openai: true });
  await game.pay(5120);
  assert.match(game.lastPrompt(), /<campaign_record>[^]*The Salty Sigil/);
  await game.check("ten turns", 10 + 22 + 41 + 80 + 320 + 640 + 1280 + 2560 + 5120);
}

/** @param {Game} game */
async function restart(game) {
  await game.campaign.restart();
  // Both turns were recorded before the restart.
  const deleted = await game.indexOf("I pay 2560 gold");
  while ((await game.tavern.chat()).length > deleted) await game.tavern.delete(-1);
  await game.pay(100);
  await game.campaign.restart();
  await game.tavern.regenerate(); // 101
  await game.check("restarts", 2393 + 101);
}

/** @param {Game} game */
async function status(game) {
  const requestCount = game.campaign.model.requests.length;
  await game.tavern.send("!status");
  assert.match((await game.tavern.chat()).at(-1).text, RegExp(`gold ${START_GOLD - 2494}\\b`));
  assert.equal(game.campaign.model.requests.length, requestCount, "a command reached the model");

  await game.tavern.send("I wave.");
  assert.doesNotMatch(game.lastPrompt(), /!status|!update/);
  await game.tavern.continue();
  await game.tavern.impersonate();
  await game.tavern.command("/gen Give this chat a title.");
  await game.check("a command, a continued reply and requests that are not play", 2494);
}

/** @param {Game} game */
async function branch(game) {
  const trunk = await game.tavern.chatName();
  await game.tavern.branch((await game.indexOf("I pay 10 gold")) + 1);
  await game.pay(200);
  await game.check("a branch", 10 + 200);
  await game.tavern.openChat(trunk);
  await game.pay(400);
  await game.check("back from the branch", 2494 + 400);
}

/** @param {Game} game */
async function group(game) {
  game.earlierChats = await game.story();
  game.isGroup = true;
  await game.tavern.createCharacter(PIP);
  await game.tavern.createGroup([MARLENA.name, PIP.name]);
  await game.tavern.send("I greet you both.");
  const [forMarlena, forPip] = game.campaign.model.requests.slice(-2).map(({ messages }) => JSON.stringify(messages));
  assert.match(forMarlena, /pawned her trading licence/);
  assert.doesNotMatch(forPip, /pawned/, "Pip was told what he does not know");

  await game.pay(800); // Marlena takes 800, and Pip 801
  await game.tavern.swipe(); // Pip takes 802
  await game.check("a group chat", 2894 + 800 + 802);
}

const [binary, packageDir] = process.argv.slice(2);

await ServedCampaign.during(binary, async (campaign) => {
  campaign.command("update-pc", "--gold", String(START_GOLD));
  const tavern = await SillyTavern.start({ packageDir, userName: "Jake" });
  try {
    await tavern.connect(campaign);
    await tavern.createCharacter(MARLENA);
    const game = new Game(tavern, campaign);
    for (const part of [tenTurns, restart, status, branch, group]) await part(game);
  } finally {
    await tavern.stop();
  }
});

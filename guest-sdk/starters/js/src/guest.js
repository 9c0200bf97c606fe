// A Sluice filter that shortens long messages and drops empty ones.
//
// This runs on QuickJS, which has no `fetch` or `URL`. To get them, add
// `import wasi:http/outgoing-handler@0.2.12;` to wit/world.wit.

import { get as getConfig } from "sluice:channel/config@0.1.0";

/** @import { Decision, Message } from "sluice:channel/filter@0.1.0" */

const DEFAULT_MAX_CHARS = 2000;

/**
 * This guest's `config` table in sluice.toml.
 * @typedef {{ max_chars?: number }} Settings
 */

export const filter = {
  /**
   * @param {Message} message
   * @returns {Decision}
   */
  onMessage(message) {
    /** @type {Settings} */
    const settings = JSON.parse(getConfig());
    const maxChars = settings.max_chars ?? DEFAULT_MAX_CHARS;
    if (!Number.isInteger(maxChars) || maxChars < 1) {
      // A thrown string is the error that Sluice shows.
      throw "max_chars must be a whole number above 0";
    }
    if (message.content === "") {
      return { tag: "drop", val: "empty" };
    }
    const kept = firstChars(message.content, maxChars);
    if (kept === message.content) {
      return { tag: "pass" };
    }
    message.content = `${kept}…`;
    message.meta.push(["shortened", "true"]);
    return { tag: "replace", val: message };
  },
};

/**
 * Unlike `slice`, never cuts a character such as an emoji in half.
 * @param {string} text
 * @param {number} count
 * @returns {string}
 */
function firstChars(text, count) {
  if (text.length <= count) {
    return text;
  }
  return [...text.slice(0, 2 * count)].slice(0, count).join("");
}

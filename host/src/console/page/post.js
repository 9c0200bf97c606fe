// One message in a conversation.

import { request } from "./api.js";
import { action, h, icon, iconButton, tone } from "./dom.js";
import { bytes, time } from "./format.js";

/**
 * @typedef {string | { tag: keyof HTMLElementTagNameMap, href?: string, start?: number,
 *   children: Markdown[] }} Markdown The hub has chosen its tags and checked its links.
 * @typedef {{ event: number, state: string, reason: ?string, answered: boolean,
 *   rewritten: boolean }} Progress
 * @typedef {{ id: number, message_id: string, at: number, author: "operator" | "agent" | "sluice",
 *   text: string, markdown: ?Markdown[], quote: ?string, files: { name: string, size: number }[],
 *   edited: boolean, reaction: ?string, progress: ?Progress }} Post
 */

/** The only files that are shown. SVG can hold scripts, so it is saved like any other. */
const PICTURES = new Map([
  ["png", "image/png"],
  ["jpg", "image/jpeg"],
  ["jpeg", "image/jpeg"],
  ["gif", "image/gif"],
  ["webp", "image/webp"],
]);

/** @type {Record<string, string>} */
const MEANINGS = {
  waiting: "Stored, and waiting for the session",
  offered: "Written to the session, which has not confirmed it",
  delivered: "The session has it",
  answered: "The session has replied since",
};

/**
 * @param {string} chat
 * @param {Post} post
 * @param {(quote: import("./composer.js").Quote) => void} onQuote
 */
export function drawPost(chat, post, onQuote) {
  const { message_id, at, author, text, markdown, quote, files, edited, reaction, progress } = post;
  const body = markdown ? h("div", "markdown", markdown.map(drawMarkdown)) : h("p", "typed", text);
  const drawn = files.map(({ name, size }, index) =>
    drawFile({ chat, message_id, index, name }, size),
  );
  const summary = () => (body.textContent || files[0]?.name || "").slice(0, 200);
  return h(
    "article",
    `post ${author}`,
    h(
      "div",
      "bubble",
      quote && h("blockquote", "quoted", quote),
      text && body,
      files.length > 0 && h("div", "files", drawn),
    ),
    h(
      "footer",
      {},
      reaction && h("span", "reaction", reaction),
      h("span", "author", { operator: "You", agent: chat, sluice: "Sluice" }[author]),
      time(at),
      edited && h("span", {}, "edited"),
      progress && drawProgress(progress),
      iconButton("quote", "Quote", () => onQuote({ id: message_id, text: summary() })),
    ),
  );
}

/** @param {Progress} progress */
function drawProgress({ event, state, reason, answered, rewritten }) {
  const shown = answered ? "answered" : state;
  const label = [shown, reason && `: ${reason}`, rewritten && ", changed by a filter"];
  const properties = { href: `#/messages/${event}`, title: reason ?? MEANINGS[shown] ?? "" };
  return h("a", { ...properties, className: `progress ${tone(shown)}` }, label);
}

/**
 * @param {Markdown} node
 * @returns {Node | string}
 */
function drawMarkdown(node) {
  if (typeof node === "string") return node;
  const { tag, href, start = 1 } = node;
  const children = node.children.map(drawMarkdown);
  if (href) return h("a", { href, title: href, target: "_blank", rel: "noreferrer" }, children);
  return tag === "ol" ? h(tag, { start }, children) : h(tag, {}, children);
}

/**
 * @param {{ chat: string, message_id: string, index: number, name: string }} file
 * @param {number} size
 */
function drawFile(file, size) {
  const picture = PICTURES.get(file.name.toLowerCase().split(".").at(-1) ?? "");
  // A blob has this page's origin, so its type must be one that cannot run.
  const fetchAs = async (/** @type {string} */ type) => {
    const blob = await (await request("file", file)).blob();
    const url = URL.createObjectURL(new Blob([blob], { type }));
    setTimeout(URL.revokeObjectURL, 60_000, url);
    return url;
  };
  const save = action(
    "",
    async () => {
      h("a", { href: await fetchAs("application/octet-stream"), download: file.name }).click();
    },
    "file",
  );
  save.append(
    h("span", "line", icon("file"), h("span", "grow", file.name), h("small", {}, bytes(size))),
  );
  if (picture) {
    const show = (/** @type {string} */ src) => {
      const image = h("img", { src, alt: "", onload: () => save.prepend(image) });
    };
    // If it is gone, pressing the button says so.
    fetchAs(picture).then(show, () => {});
  }
  return save;
}

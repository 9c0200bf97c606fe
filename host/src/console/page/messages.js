// The live list of messages, a page at a time, beside the one that is open.

import { get } from "./api.js";
import { detailPane } from "./detail.js";
import { empty, h, pill, sentence, sync } from "./dom.js";
import { count, time } from "./format.js";
import { latest, unlessOffline } from "./live.js";

/**
 * @typedef {{ id: number, at: number, source: string, sender: string, state: string,
 *   reason: ?string, session: ?string, text: string }} Message
 */

const STATES = ["waiting", "offered", "delivered", "held", "dropped", "replaced", "expired"];
const PAGE = 50;
const TYPING_PAUSE = 150;

/** @returns {import("./app.js").View} */
export function messagesView() {
  /** Where each page that was turned to begins. @type {number[]} */
  let pages = [];
  /** @type {Message[]} */
  let shown = [];
  let [opened, typing, hasAnswer] = ["", 0, false];

  const search = h("input", { type: "search", placeholder: "Search", ariaLabel: "Search" });
  const options = STATES.map((name) => new Option(sentence(name), name));
  const state = h("select", { ariaLabel: "State" }, new Option("Any state", ""), options);
  const [rows, nothing, position] = [h("div", "messages"), h("div"), h("span", "muted grow")];
  const newer = h("button", { onclick: () => turn(pages.slice(0, -1)) }, "Newer");
  const older = h("button", { onclick: () => turn([...pages, shown[PAGE - 1].id]) }, "Older");
  const scroller = h("div", "scroller", rows, nothing);
  const pager = h("div", "line pager", position, newer, older);
  const bar = h("div", "line bar", h("h1", "grow", "Messages"), search, state);
  const detail = detailPane();
  const element = h("div", "log", h("section", "list", bar, scroller, pager), detail.element);

  // The hub searches a stretch at a time, and says where to go on.
  const load = latest(async (isCurrent) => {
    const query = { text: search.value, state: state.value };
    const found = /** @type {Message[]} */ ([]);
    let before = pages.at(-1);
    do {
      const page = await get("messages", { ...query, before });
      if (!isCurrent()) return;
      found.push(...page.messages);
      before = page.next;
      if (!hasAnswer && before) draw(found, `Searching, now at message ${count(before)}…`);
    } while (before && found.length < PAGE);
    hasAnswer = true;
    draw(found, pages.length ? `Page ${pages.length + 1}` : "Newest first, live");
    sync(nothing, found.length ? [] : [Boolean(query.text || query.state)], drawNothing);
    newer.disabled = !pages.length;
    older.disabled = !before && found.length <= PAGE;
    pager.hidden = !found.length && !pages.length;
  });
  /** A change must not restart a search that someone is waiting for. */
  let asked = Promise.resolve();

  /**
   * @param {Message[]} found
   * @param {string} note
   */
  function draw(found, note) {
    const focused = rows.querySelector(":focus")?.id;
    shown = found.slice(0, PAGE);
    sync(rows, shown, drawRow);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    position.textContent = note;
    markOpened();
  }

  function markOpened() {
    for (const row of rows.children) row.ariaCurrent = row.id === `m${opened}` ? "true" : null;
  }

  /** @param {number[]} to */
  function turn(to) {
    [pages, hasAnswer, older.disabled, pager.hidden] = [to, false, true, false];
    nothing.replaceChildren();
    scroller.scrollTo(0, 0);
    asked = load().catch(unlessOffline);
  }

  search.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(turn, TYPING_PAUSE, []);
  };
  state.onchange = () => turn([]);
  rows.onkeydown = (event) => {
    const row = rows.querySelector(":focus");
    const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[
      event.key
    ];
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    next.focus();
  };
  addEventListener("keydown", (event) => {
    if (!element.isConnected || event.target === search) return;
    if (event.key === "Escape" && opened) location.hash = "#/messages";
    if (event.key !== "/") return;
    event.preventDefault();
    search.focus();
  });

  return {
    element,
    refresh: () => Promise.all([detail.refresh(), asked.then(load)]),
    visit(id) {
      const closed = document.getElementById(`m${opened}`);
      opened = id;
      element.classList.toggle("opened", Boolean(id));
      detail.open(id);
      markOpened();
      if (!id) closed?.focus();
    },
  };
}

/** @param {Message} message */
function drawRow({ id, at, source, sender, state, reason, session, text }) {
  const from = [h("strong", {}, source), sender !== source && h("span", "muted", ` ${sender}`)];
  return h(
    "a",
    { id: `m${id}`, href: `#/messages/${id}` },
    h("span", "from", from),
    h("span", "text", text),
    h(
      "span",
      { className: "whither muted", title: reason ?? "" },
      session ? `→ ${session}` : reason,
    ),
    pill(state),
    time(at),
  );
}

/** @param {boolean} isSearch */
function drawNothing(isSearch) {
  const where = "A request that was refused is never stored. Overview counts those.";
  const how =
    "All that reaches a source is listed here, even if it is dropped. Try `sluice send hello`.";
  return isSearch
    ? empty("messages", "No message matches", where)
    : empty("messages", "No messages yet", how);
}

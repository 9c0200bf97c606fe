// Signing in, the frame around the views, and which of them shows.

import { get, session, signIn, Unreachable } from "./api.js";
import { approvalsView } from "./approvals.js";
import { chatView } from "./chat.js";
import { empty, fill, h, icon, prose, sentence, toasts } from "./dom.js";
import { follow, paced, unlessOffline } from "./live.js";
import { messagesView } from "./messages.js";
import { overviewView } from "./overview.js";

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(place: string) => void} [visit] Given the rest of the address.
 * @property {(summary: Summary) => void} [summarise]
 * @property {() => Promise<unknown>} [refresh]
 *
 * @typedef {import("./chat.js").Chats & import("./approvals.js").Approvals} Summary
 * @typedef {"chat" | "approvals" | "messages" | "overview"} Name
 */

/** Expiries, refusals and listeners' states come without a change in the store. */
const TICK = 30_000;
const HOW_TO_SIGN_IN = "Run `sluice console` in a terminal, and open the link that it prints.";
const NO_HUB = "No hub is running. This page reconnects when a session or `sluice serve` starts.";

/** @type {Record<Name, View>} */
const views = {
  chat: chatView(),
  approvals: approvalsView(),
  messages: messagesView(),
  overview: overviewView(),
};
const names = /** @type {Name[]} */ (Object.keys(views));

const badge = h("span", "badge");
const links = names.map((name) =>
  h("a", { href: `#/${name}` }, icon(name), sentence(name), name === "approvals" && badge),
);
const offline = h("p", { className: "offline", role: "alert", hidden: true }, prose(NO_HUB));
const main = h("main");
const brand = h("span", "brand", h("img", { src: "/console/icon.svg", alt: "" }), "Sluice");
const frame = [h("header", {}, brand, h("nav", {}, links)), offline, main, toasts];

/** @type {Name} */
let current = "chat";
let isSignedIn = false;

const refreshView = paced(async () => isSignedIn && views[current].refresh?.());
const refreshSummary = paced(async () => isSignedIn && summarise(await get("summary")));

/** @param {Summary} summary */
function summarise(summary) {
  const waiting = summary.prompts.length + summary.pairings.length;
  badge.textContent = waiting ? String(waiting) : "";
  document.title = waiting ? `(${waiting}) Sluice` : "Sluice";
  for (const name of names) views[name].summarise?.(summary);
}

function refresh() {
  refreshSummary();
  if (!document.hidden) refreshView();
}

function navigate() {
  const [, name, place = ""] = location.hash.split("/");
  current = names.find((known) => known === name) ?? "chat";
  for (const [index, link] of links.entries()) {
    link.ariaCurrent = names[index] === current ? "page" : null;
  }
  const view = views[current];
  if (!view.element.isConnected) {
    fill(main, view.element);
    fill(toasts);
  }
  view.visit?.(decodeURIComponent(place));
  view.refresh?.().catch(unlessOffline);
}

/** @param {string} title */
function lock(title, help = HOW_TO_SIGN_IN) {
  isSignedIn = false;
  document.title = "Sluice";
  fill(document.body, h("main", {}, empty("lock", title, help)));
}

async function enter() {
  const token = location.hash.match(/^#([\w.]+)$/)?.[1];
  let [title, help] = ["Sign in from your terminal", HOW_TO_SIGN_IN];
  if (token) {
    history.replaceState(null, "", location.pathname);
    // This browser may be signed in already.
    await signIn(token).catch(({ message }) => {
      [title, help] = ["That link did not sign you in", sentence(message)];
    });
  }
  try {
    summarise(await get("summary"));
  } catch (error) {
    return error instanceof Unreachable ? lock("Not connected", NO_HUB) : lock(title, help);
  }
  isSignedIn = true;
  fill(document.body, frame);
  navigate();
}

session.addEventListener("signed-out", () => isSignedIn && lock("You are signed out"));
addEventListener("hashchange", () => {
  if (isSignedIn && !/^#[\w.]+$/.test(location.hash)) navigate();
  else enter();
});
document.addEventListener("visibilitychange", refresh);
setInterval(() => (current === "overview" ? refresh() : refreshSummary()), TICK);

await enter();
follow((connected) => {
  offline.hidden = connected;
  if (!connected) return;
  if (isSignedIn) refresh();
  else enter();
});

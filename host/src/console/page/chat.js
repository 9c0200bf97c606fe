// One conversation for each session's name.

import { get } from "./api.js";
import { composer } from "./composer.js";
import { action, empty, fill, h, sync } from "./dom.js";
import { latest, unlessOffline } from "./live.js";
import { drawPost } from "./post.js";

/**
 * @typedef {{ name: string, project: string, pid: number, topics: string[], confirmed: boolean,
 *   stalled: boolean, offered: number, waiting: number, over_budget: number }} Session
 * @typedef {{ sessions: Session[], chats: { name: string, newest: number }[] }} Chats
 */

const SEEN = "sluice-seen";
const NO_SESSION =
  "Start your agent in a project, and its session appears here. `sluice doctor` says why if it does not.";

/** @returns {import("./app.js").View} */
export function chatView() {
  /** @type {Chats} */
  let known = { sessions: [], chats: [] };
  let chat = "";
  /** The id of the oldest post to show, once more than a page has been asked for. */
  let oldest = Infinity;
  /** @type {Map<string, number>} */
  const seen = new Map(JSON.parse(localStorage.getItem(SEEN) ?? "[]"));

  const list = h("nav", { className: "conversations", ariaLabel: "Sessions" });
  const [title, about] = [h("h1"), h("span", "muted grow")];
  const namesakes = h("select", { ariaLabel: "Which session" });
  const [posts, opening] = [h("div", { className: "posts", role: "log" }), h("div", "opening")];
  const scroller = h("div", { className: "scroller", tabIndex: 0 }, h("div", {}, opening, posts));
  const writer = composer(() => scroller.scrollTo(0, 0));
  const heading = h("div", "line bar", title, about, namesakes);
  const thread = h("section", "thread", heading, scroller, writer.element);
  const none = empty("chat", "No session is open", NO_SESSION);
  const element = h("div", "chat");
  writer.acceptDrops(thread);
  namesakes.onchange = () => writer.address(chat, Number(namesakes.value));

  const refresh = latest(async (isCurrent) => {
    if (!chat) return;
    const [name, found] = [chat, /** @type {import("./post.js").Post[]} */ ([])];
    let before = null;
    do {
      const page = await get("chat", { chat: name, before });
      found.push(...page.posts);
      before = page.next;
    } while (before > oldest && isCurrent());
    if (!isCurrent()) return;
    sync(posts, found.reverse(), (post) => drawPost(name, post, writer.quote));
    sync(opening, before || !found.length ? [[name, before]] : [], drawOpening);
    seen.set(name, found.at(-1)?.id ?? 0);
    localStorage.setItem(SEEN, JSON.stringify([...seen]));
    draw();
  });

  /** @param {[string, ?number]} start */
  function drawOpening([name, before]) {
    const help = "Write below, or drop in a file. It passes the filters like any other message.";
    if (!before) return empty("chat", `Say something to ${name}`, help);
    return action("Show earlier messages", () => {
      oldest = before - 1;
      return refresh();
    });
  }

  /** @param {string} name */
  function open(name) {
    if (name === chat) return;
    [chat, oldest] = [name, Infinity];
    fill(posts);
    fill(opening);
  }

  function draw() {
    const names = [...new Set([...known.sessions, ...known.chats].map(({ name }) => name))];
    if (!chat && names.length) {
      open(names[0]);
      if (element.isConnected) refresh().catch(unlessOffline);
    }
    if (!element.contains(chat ? thread : none)) fill(element, chat ? [list, thread] : none);
    const entries = names.map((name) => {
      const newest = known.chats.find((other) => other.name === name)?.newest ?? 0;
      const isUnread = name !== chat && newest > (seen.get(name) ?? 0);
      return {
        name,
        isUnread,
        project: known.sessions.find((open) => open.name === name)?.project,
      };
    });
    sync(list, entries, drawEntry);
    for (const [index, link] of [...list.children].entries()) {
      link.ariaCurrent = names[index] === chat ? "true" : null;
    }

    const named = known.sessions.filter(({ name }) => name === chat);
    const choices = named.map(({ pid, project }) => ({ pid, project }));
    sync(namesakes, choices, ({ pid, project }) => new Option(`${project} (${pid})`, String(pid)));
    namesakes.hidden = named.length < 2;
    title.textContent = chat;
    about.textContent = describe(named.find(({ pid }) => pid === Number(namesakes.value)));
    writer.address(chat, Number(namesakes.value));
  }

  return {
    element,
    refresh,
    visit(name) {
      open(name || chat);
      draw();
    },
    summarise(summary) {
      known = summary;
      draw();
    },
  };
}

/** @param {{ name: string, isUnread: boolean, project?: string }} entry */
function drawEntry({ name, isUnread, project }) {
  return h(
    "a",
    { href: `#/chat/${encodeURIComponent(name)}` },
    h("span", `dot ${project === undefined ? "quiet" : "good"}`),
    h("span", "grow", h("strong", {}, name), h("small", {}, project ?? "Not open")),
    isUnread && h("span", "badge", "new"),
  );
}

/** @param {Session} [session] */
function describe(session) {
  if (!session) return "Not open. What you send waits for a session of this name.";
  if (session.stalled) return "Not reading its messages.";
  return session.confirmed ? session.project : "Has not confirmed a message yet.";
}

// The hub at a glance: problems, traffic, sessions, sources and guests.

import { get } from "./api.js";
import { h, pill, prose, sync } from "./dom.js";
import { bytes, count, time } from "./format.js";
import { latest } from "./live.js";
import { drawPlot } from "./plot.js";

/**
 * @typedef {import("./dom.js").Child} Child
 * @typedef {{ name: string, path: ?string, auth: ?string, adapter: ?string, state: ?string,
 *   filters: string[], problem: ?string }} Source
 * @typedef {{ name: string, state: string, problem: ?string, roles: string[], ignored: string[],
 *   calls: number, failures: number, grants: string[] }} Guest
 * @typedef {{ passed: number, stopped: number, bytes: number, kept_out: number }} Tally
 */

/** @type {Record<string, string>} */
const REFUSALS = {
  400: "Malformed or empty",
  401: "A missing or wrong token or signature",
  403: "A sender or an origin that is not allowed",
  404: "No source has that path",
  405: "Not POST or PUT",
  408: "Too slow",
  409: "An answer to a closed prompt",
  413: "Over 25 MiB",
  415: "Not UTF-8 text",
  503: "Overloaded, a secret is missing, or the disk is full",
};

/** @returns {import("./app.js").View} */
export function overviewView() {
  const [about, problems] = [h("span", "muted"), h("div", "stack problems")];
  const [queue, plots] = [h("div", "tiles"), h("div", "plots")];
  const sessions = table("Sessions", ["Name", "State", "Project", "Topics", "Waiting"], sessionRow);
  const sources = table("Sources", ["Name", "State", "Way in", "Guests"], sourceRow);
  const guests = table("Guests", ["Name", "State", "Roles", "Grants", "Calls", "Errors"], guestRow);
  const refusals = table("Refused by this hub", ["Status", "Usual cause", "Requests"], refusalRow);
  const notices = table("Latest notices", ["When", "Notice"], noticeRow);
  const tables = [sessions, sources, guests, refusals, notices].map(({ element }) => element);
  const heading = h("div", "line", h("h1", "grow", "Overview"), about);

  const refreshStatus = latest(async (isCurrent) => {
    const now = await get("overview");
    if (!isCurrent()) return;
    about.textContent = `Sluice ${now.hub.version} on ${now.listen}`;
    sync(problems, now.problems, (problem) => h("p", {}, prose(problem)));
    const states = ["waiting", "offered", "held", "expired"].map((state) => [
      state,
      now.queue[state],
    ]);
    sync(queue, states, ([state, total]) =>
      h(
        "div",
        `card ${total ? state : ""}`,
        h("span", "muted", state),
        h("strong", {}, count(total)),
      ),
    );
    sessions.show(now.sessions, "No session is open. Messages wait until one is.");
    sources.show(now.sources);
    const granted = (/** @type {Guest} */ guest) => ({
      ...guest,
      grants: now.grants[guest.name] ?? [],
    });
    guests.show(now.guests.map(granted), "None yet. `sluice add` installs one.");
    refusals.show(Object.entries(now.refusals));
    notices.show(now.notices);
  });

  const refreshTraffic = latest(async (isCurrent) => {
    for (let complete = false; !complete && isCurrent(); ) {
      const day = await get("traffic");
      sync(
        plots,
        ["messages", "bytes"].map((kind) => ({ kind, hours: day.hours })),
        trafficPlot,
      );
      complete = day.complete;
    }
  });

  return {
    element: h("div", "page", h("div", "column", heading, problems, queue, plots, tables)),
    refresh: () => Promise.all([refreshStatus(), refreshTraffic()]),
  };
}

/** @param {{ kind: string, hours: [number, Tally][] }} traffic */
function trafficPlot({ kind, hours }) {
  const sum = (/** @type {keyof Tally} */ key) =>
    hours.reduce((all, [, tally]) => all + tally[key], 0);
  if (kind === "messages") {
    return drawPlot(
      {
        title: "Messages, last 24 hours",
        headline: count(sum("passed") + sum("stopped")),
        note: `received, ${count(sum("passed"))} passed`,
        series: ["passed", "stopped"],
        bars: hours.map(([hour, { passed, stopped }]) => [hour, passed, stopped]),
      },
      count,
    );
  }
  return drawPlot(
    {
      title: "Kept out of context",
      headline: bytes(sum("kept_out")),
      note: `of ${bytes(sum("bytes"))} received`,
      series: ["passed", "kept out"],
      bars: hours.map(([hour, tally]) => [hour, tally.bytes - tally.kept_out, tally.kept_out]),
    },
    bytes,
  );
}

/**
 * @template Item
 * @param {string} title
 * @param {string[]} headings
 * @param {(item: Item) => (Child | Child[])[]} cells
 */
function table(title, headings, cells) {
  const [body, none] = [h("tbody"), h("div")];
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      headings.map((heading) => h("th", {}, heading)),
    ),
  );
  const card = h("div", "card", h("table", {}, head, body), none);
  const element = h("section", { hidden: true }, h("h2", {}, title), card);
  const row = (/** @type {Item} */ item) =>
    h(
      "tr",
      {},
      cells(item).map((cell, index) => {
        const drawn = h("td", {}, h("div", {}, cell));
        drawn.dataset.label = headings[index];
        return drawn;
      }),
    );
  return {
    element,
    /**
     * @param {Item[]} items
     * @param {string} [ifNone] Without it, an empty table is left out.
     */
    show(items, ifNone) {
      sync(body, items, row);
      sync(none, items.length ? [] : [ifNone ?? ""], (text) => h("p", "muted none", prose(text)));
      head.hidden = !items.length;
      element.hidden = !items.length && !ifNone;
    },
  };
}

const tags = (/** @type {string[]} */ names) => names.map((name) => h("span", "tag", name));
const remark = (/** @type {?string} */ text) => text && h("small", {}, text);
const none = () => h("span", "muted", "none");

/** @param {import("./chat.js").Session} session */
function sessionRow({ name, project, topics, confirmed, stalled, waiting, over_budget }) {
  const state = stalled
    ? pill("stalled", "not reading")
    : pill(confirmed ? "confirmed" : "unconfirmed");
  const backlog = [count(waiting), over_budget > 0 && remark(`${count(over_budget)} over budget`)];
  return [
    h("a", { href: `#/chat/${encodeURIComponent(name)}` }, name),
    state,
    project,
    tags(topics),
    backlog,
  ];
}

/** @param {Source} source */
function sourceRow({ name, path, auth, adapter, state, filters, problem }) {
  const health = [pill(problem ? "failed" : "ready"), remark(problem ?? state)];
  const way = path
    ? [h("code", {}, path), h("span", "muted", ` auth: ${auth}`)]
    : auth
      ? "this page"
      : "listens";
  return [name, health, way, [adapter, ...filters].filter(Boolean).join(" → ") || none()];
}

/** @param {Guest} guest */
function guestRow({ name, state, problem, roles, ignored, grants, calls, failures }) {
  return [
    name,
    [pill(state), remark(problem)],
    [roles.join(", "), ...ignored.map((line) => remark(`Not granted. ${line}`))],
    grants.length ? tags(grants) : none(),
    count(calls),
    failures ? pill("failed", count(failures)) : "0",
  ];
}

/** @param {[string, number]} refusal */
function refusalRow([status, total]) {
  return [status, REFUSALS[status], count(total)];
}

/** @param {{ at: number, text: string }} notice */
function noticeRow({ at, text }) {
  return [time(at), h("span", "typed", text)];
}

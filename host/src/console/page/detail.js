// One message: what became of it, why, and what can be done about it.

import { get, post, Unreachable } from "./api.js";
import { action, empty, fill, h, iconButton, pill, prose, sentence, sync, toast } from "./dom.js";
import { time } from "./format.js";
import { latest } from "./live.js";
import { drawWay, stop } from "./way.js";

/**
 * @typedef {{ summary: import("./messages.js").Message, way: import("./way.js").Way,
 *   history: { at: number, what: string }[], waits_for: ?("session" | "budget" | "turn") }} Story
 */

/** @type {Record<string, string>} */
const RETRIES = {
  held: "Retry",
  dropped: "Retry",
  delivered: "Send again",
  replaced: "Send anyway",
  expired: "Send again",
};

export function detailPane() {
  let id = "";
  const [title, tools] = [h("h2", { className: "grow", tabIndex: -1 }), h("span", "line")];
  const [story, trial] = [h("div"), h("div")];
  const close = iconButton("close", "Close", () => location.assign("#/messages"));
  const body = h("div", "scroller", trial, story);
  const element = h(
    "aside",
    { className: "detail", hidden: true },
    h("div", "line bar", title, tools, close),
    body,
  );

  const refresh = latest(async (isCurrent) => {
    if (!id) return;
    try {
      /** @type {Story} */
      const found = await get("message", { id });
      if (!isCurrent()) return;
      sync(story, [found], drawStory);
      sync(tools, ["Dry run", RETRIES[found.summary.state]].filter(Boolean), (label) =>
        action(label, label === "Dry run" ? dryRun : retry),
      );
    } catch (error) {
      if (error instanceof Unreachable || !(error instanceof Error) || !isCurrent()) return;
      fill(story, empty("messages", "Nothing to show", sentence(error.message)));
      fill(tools);
    }
  });

  async function retry() {
    toast(`Message ${id}: ${await post("retry", { id })}.`);
  }

  async function dryRun() {
    const asked = id;
    /** @type {import("./way.js").Way[]} */
    const ways = await post("dry-run", { id });
    if (asked !== id) return;
    const dismiss = iconButton("close", "Close the dry run", () => fill(trial));
    const heading = h("div", "line", h("h3", "grow", "Through today's guests"), dismiss);
    const note = h("p", "muted", "Guests had no network. Nothing was stored or sent.");
    const drawn = ways.map((way) => {
      const outcome = way.state === "waiting" ? "pass" : `be ${way.state}`;
      return h(
        "ol",
        "way",
        drawWay(way),
        stop(way.state === "waiting" ? "pass" : way.state, `It would ${outcome}`),
      );
    });
    fill(trial, h("section", "trial", heading, note, drawn));
    body.scrollTo(0, 0);
  }

  return {
    element,
    refresh,
    /** @param {string} next */
    open(next) {
      if (next === id) return;
      id = next;
      element.hidden = !id;
      title.textContent = `Message ${id}`;
      for (const part of [story, trial, tools]) fill(part);
      if (id) title.focus();
    },
  };
}

/** @param {Story} story */
function drawStory(story) {
  const { summary, way, history } = story;
  const from = summary.sender === summary.source ? "" : ` from ${summary.sender}`;
  const moments = history.map(({ at, what }) =>
    stop("pass", sentence(what), time(at, { seconds: true })),
  );
  const arrival = { title: `Arrived at ${summary.source}${from}`, at: summary.at };
  return h(
    "div",
    {},
    h("p", "verdict", pill(summary.state), " ", prose(explain(story))),
    h("ol", "way", drawWay(way, arrival), moments),
  );
}

/** @param {Story} story */
function explain({ summary: { state, reason, session }, way: { topic, held_by }, waits_for }) {
  const waits = {
    session: topic
      ? `No open session subscribes to the topic "${topic}". It goes to the first that does.`
      : "No session is open. It goes to the first that starts.",
    budget: "Its session is over its budget. The agent can still take it with `inbox`.",
    turn: "It is queued for a session, which has yet to read it.",
  };
  if (waits_for) return waits[waits_for];
  if (state === "delivered") return `Given to the session ${session ?? "that was open"}.`;
  if (state === "offered")
    return `Written to ${session}, which has not confirmed that it hears events.`;
  if (state === "held") return `The guest ${held_by} did not pass it: ${reason}`;
  return reason ?? "";
}

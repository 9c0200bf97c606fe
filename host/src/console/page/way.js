// A message's way, stop by stop.

import { block, h, pill, tone } from "./dom.js";
import { bytes, duration, time } from "./format.js";

/**
 * @typedef {[text: string, changed: boolean]} Piece
 * @typedef {{ start: string, bytes: number, cut: boolean }} Text
 * @typedef {{ guest: string, decision: "pass" | "replace" | "drop" | "failed", reason?: string,
 *   micros: number, log?: string, diff: ?{ before: Piece[], after: Piece[], cut: boolean } }} Stage
 * @typedef {{ state: string, reason: ?string, held_by: ?string, topic: ?string,
 *   meta: ?Record<string, string>, original: Text, adapter: ?Stage,
 *   gate: "passed" | "refused" | "unreached", filters: Stage[], content: ?Text }} Way
 */

const DECISIONS = { pass: "passed", replace: "rewrote", drop: "dropped", failed: "failed" };
/** Characters of unchanged text to show on each side of a change. */
const CONTEXT = 160;
const SHORT_TEXT = 400;
const CUT = "Only the first 32 KiB are shown.";

/**
 * @param {Way} way
 * @param {{ title: string, at: number }} [arrival]
 */
export function drawWay(way, arrival) {
  const { original, adapter, gate, filters, content, held_by, reason, topic, meta } = way;
  const hasFailed = [adapter, ...filters].some((stage) => stage?.decision === "failed");
  const facts = Object.entries({ ...(topic && { topic }), ...meta });
  return [
    arrival && stop("pass", arrival.title, time(arrival.at, { seconds: true }), drawText(original)),
    adapter && drawStage(adapter, "adapter"),
    gate === "passed" && stop(gate, "Gate", pill(gate, "admitted")),
    gate === "refused" && stop(gate, "Gate", pill(gate, "stopped"), h("p", {}, reason)),
    ...filters.map((stage) => drawStage(stage, "filter")),
    held_by && !hasFailed && stop("held", held_by, pill("held", "not ready"), h("p", {}, reason)),
    content &&
      stop("pass", "For the agent", null, drawText(content), facts.length > 0 && drawFacts(facts)),
  ];
}

/**
 * @param {string} state
 * @param {import("./dom.js").Child | import("./dom.js").Child[]} title
 * @param {import("./dom.js").Child | import("./dom.js").Child[]} [aside]
 * @param {import("./dom.js").Child[]} details
 */
export function stop(state, title, aside, ...details) {
  const heading = h("div", "line", h("strong", "grow", title), aside);
  return h("li", {}, h("span", `dot ${tone(state)}`), heading, details);
}

/**
 * @param {Stage} stage
 * @param {string} role
 */
function drawStage({ guest, decision, reason, micros, log, diff }, role) {
  return stop(
    decision,
    [guest, " ", h("span", "muted", role)],
    [h("span", "muted", duration(micros)), pill(decision, DECISIONS[decision])],
    reason && h("p", {}, reason),
    diff && h("div", "diff", side("Before", diff.before, "del"), side("After", diff.after, "ins")),
    diff?.cut && h("p", "muted", CUT),
    log &&
      h("details", { open: decision === "failed" }, h("summary", {}, "Log"), block(log.trim())),
  );
}

/**
 * @param {string} label
 * @param {Piece[]} pieces
 * @param {"del" | "ins"} mark
 */
function side(label, pieces, mark) {
  const drawn = pieces.flatMap(([text, changed]) => {
    if (changed) return h(mark, {}, text);
    if (pieces.length === 1 || text.length < 3 * CONTEXT) return text;
    return [text.slice(0, CONTEXT), h("span", "gap", " ⋯ "), text.slice(-CONTEXT)];
  });
  return h("figure", mark, h("figcaption", {}, label), block(...drawn));
}

/** @param {Text} text */
function drawText({ start, bytes: size, cut }) {
  const summary = h("summary", {}, `Text, ${bytes(size)}`);
  return h(
    "details",
    { open: size <= SHORT_TEXT },
    summary,
    block(start),
    cut && h("p", "muted", CUT),
  );
}

/** @param {[string, string][]} facts */
function drawFacts(facts) {
  const rows = facts.flatMap(([key, value]) => [h("dt", {}, key), h("dd", {}, value)]);
  return h("details", {}, h("summary", {}, "Topic and meta"), h("dl", {}, rows));
}

// Open prompts, pairing codes, and how the latest prompts ended.

import { post } from "./api.js";
import { action, block, empty, h, pill, sync, toast } from "./dom.js";
import { clock, time } from "./format.js";

/**
 * @typedef {{ id: number, code: string, at: number, project: string, tool_name: string,
 *   description: string, input_preview: string }} Prompt
 * @typedef {{ at: number, tool_name: string, session: ?string, outcome: string, by: ?string }} Closed
 * @typedef {{ code: string, source: string, sender: string, name: string, expires: number }} Pairing
 * @typedef {{ may_approve: boolean, prompts: Prompt[], closed: Closed[], pairings: Pairing[] }} Approvals
 */

/** How long Allow rests after the list has moved, so that a click never lands on another prompt. */
const SETTLE = 700;

/** @returns {import("./app.js").View} */
export function approvalsView() {
  const [none, open, codes] = [h("div"), h("div", "stack"), h("div", "stack")];
  const ended = h("ul", "card rows");
  const pairing = h("section", {}, h("h2", {}, "Waiting to be paired"), codes);
  const past = h("section", {}, h("h2", {}, "Recently closed"), ended);
  const column = h("div", "column narrow", h("h1", {}, "Approvals"), none, open, pairing, past);
  let settling = 0;

  /** @param {boolean} isResting */
  function rest(isResting) {
    for (const allow of open.querySelectorAll(".primary")) {
      allow.ariaDisabled = isResting ? "true" : null;
    }
    clearTimeout(settling);
    if (isResting) settling = setTimeout(rest, SETTLE, false);
  }

  return {
    element: h("div", "page", column),
    summarise({ may_approve, prompts, pairings, closed }) {
      sync(none, prompts.length ? [] : [may_approve], nothingOpen);
      if (sync(open, prompts, promptCard)) rest(true);
      sync(codes, pairings, pairingCard);
      sync(ended, closed, closedRow);
      none.hidden = prompts.length > 0;
      open.hidden = !prompts.length;
      pairing.hidden = !pairings.length;
      past.hidden = !closed.length;
    },
  };
}

/** @param {boolean} mayApprove */
function nothingOpen(mayApprove) {
  const how =
    'To answer prompts here, add "operator" to the console\'s `approvers` in sluice.toml.';
  const when = "When a session asks for permission to use a tool, you can allow or deny it here.";
  return mayApprove
    ? empty("approvals", "Nothing needs your approval", when)
    : empty("lock", "The console is not an approver", how);
}

/** @param {Prompt} prompt */
function promptCard({ id, code, at, project, tool_name, description, input_preview }) {
  const answer = (/** @type {string} */ behavior) => async () => {
    await post("verdict", {}, { id, code, behavior });
    // Only the agent knows whether its terminal was first.
    toast(`Sent: ${behavior}.`);
  };
  return h(
    "article",
    "card prompt",
    h("div", "line", h("h2", {}, tool_name), h("span", "muted grow", project), time(at)),
    description && h("p", {}, description),
    input_preview && h("pre", {}, input_preview),
    h(
      "div",
      "line",
      h("span", "muted grow", "Code ", h("code", {}, code)),
      action("Deny", answer("deny")),
      action("Allow", answer("allow"), "primary"),
    ),
  );
}

/** @param {Pairing} pairing */
function pairingCard({ code, source, sender, name, expires }) {
  const command = `sluice access pair ${code}`;
  const copy = () => navigator.clipboard.writeText(command).then(() => toast("Copied."));
  const who = h("span", "muted grow", `${sender} on ${source}`);
  return h(
    "article",
    "card prompt",
    h(
      "div",
      "line",
      h("h2", {}, name || sender),
      who,
      h("span", "muted", `until ${clock(expires)}`),
    ),
    h(
      "p",
      {},
      "Anyone can write to a bot. Run this only if the bot gave this code to someone you trust.",
    ),
    h("div", "line", h("div", "grow", block(command)), action("Copy", copy)),
  );
}

/** @param {Closed} closed */
function closedRow({ at, tool_name, session, outcome, by }) {
  const where = [session && `in ${session}`, by && `by ${by}`].filter(Boolean).join(", ");
  const what = h("span", "grow", h("strong", {}, tool_name), " ", h("span", "muted", where));
  return h("li", "line", what, pill(outcome), time(at));
}

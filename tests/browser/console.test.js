// One visit to the console, from the link to a takeover. Each test goes on from the last.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Agent, launch, look, openConsole, ready, serve, sluice } from "./harness.js";

const ATTACK = '<img src=x onerror="window.attacked=1"><script>window.attacked=1</script>';
const SVG = '<svg xmlns="http://www.w3.org/2000/svg" onload="window.attacked=1"/>';
const CREDENTIAL = `ghp_${"k3Xq9ZtB7".repeat(4)}`;

let hub = await serve();
const { link, argument } = await openConsole();
const { origin } = new URL(link);
await ready();

const browser = await launch();
const context = await browser.newContext({ locale: "en-GB" });
const page = await context.newPage();
/** Script errors, breaches of the content policy, and requests to anywhere else. @type {string[]} */
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on(
  "console",
  (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()),
);
const handover = pathToFileURL(argument).href;
page.on("request", (request) => {
  const url = request.url();
  if (url !== handover && new URL(url).origin !== origin) faults.push(url);
});

/** @type {Agent} */
let agent;
let chat_id = "";

const see = (/** @type {string | RegExp} */ text) =>
  page.getByText(text).filter({ visible: true }).first().waitFor();
const go = (/** @type {string} */ name) =>
  page.locator("header").getByRole("link", { name }).click();
const press = (/** @type {string} */ name) =>
  page.getByRole("button", { name, exact: true }).click();

/** @param {string} text */
async function say(text) {
  await page.getByRole("textbox", { name: "Message" }).fill(text);
  await page.keyboard.press("Enter");
}

/**
 * @param {string} path
 * @param {string | object} body
 */
async function hook(path, body) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  await fetch(origin + path, { method: "POST", headers: { "X-Sender": "pipeline" }, body: text });
}

after(async () => {
  await browser.close();
  hub.kill();
  agent?.process.kill();
});

test("only the link opens it, and only once", async () => {
  await page.goto(`${origin}/console`);
  await see("Sign in from your terminal");
  await look(page, "signed-out");
  await page.goto(handover);
  await see("No session is open");
  assert.equal(page.url(), `${origin}/console`);
  assert.equal(await page.evaluate(() => document.cookie), "");
  await look(page, "no-session");

  const stranger = await browser.newPage();
  await stranger.goto(link);
  await stranger.getByText("expired or been used").waitFor();
  await stranger.goto(await sluice("console", "--no-open"));
  await stranger.getByText("No session is open").waitFor();
  await stranger.close();
  await go("Messages");
  await see("No messages yet");
  await look(page, "no-messages");
});

test("a conversation shows each state, Markdown, edits and quotes", async () => {
  await go("Chat");
  agent = await Agent.start("checkout");
  await see("Say something to checkout");
  await look(page, "no-posts");
  await say("Why did the nightly build fail?");
  const { meta } = await agent.event();
  chat_id = meta.chat_id;
  await see(/^offered$/);
  await agent.call("ack", { event_ids: [meta.event_id] });
  await see(/^delivered$/);
  const sent = await agent.call("reply", { chat_id, text: "Looking…", reply_to: meta.event_id });
  await see(/^answered$/);

  const text = `**Two tests fail**, both in \`cart/totals\`, since [the rounding change](https://example.com/pull/482).

| Test | Expected | Got |
|-|-|-|
| rounds_half_up | 10.01 | 10.00 |
| splits_evenly | 3.34 | 3.33 |

\`\`\`diff
- total.round_dp(2)
+ total.round_dp_with_strategy(2, MidpointAwayFromZero)
\`\`\``;
  await agent.call("edit_message", { chat_id, message_id: sent.split(" ").at(-1), text });
  await page.locator(".post strong", { hasText: "Two tests fail" }).waitFor();
  assert.equal(await page.locator(".post").count(), 2);

  await page.getByRole("button", { name: "Quote" }).last().press("Enter");
  await say("Apply that, and run them again.");
  const quoting = await agent.event();
  assert.match(quoting.meta.quoted_text, /Two tests fail/);
  await agent.call("react", { chat_id, message_id: quoting.meta.message_id, emoji: "✓" });
  await page.reload();
  await see("✓");
  await look(page, "chat");
});

test("a message's way is shown, and can be tried again", async () => {
  const deploy = { service: "checkout", region: "eu-west-1", attempt: 1, commit: "9f2c41e" };
  await go("Messages");
  await hook("/alerts", "Queue depth on orders is 12,400 and rising");
  await hook("/deploys", { status: "started", ...deploy });
  await hook("/alerts", "Sonic boom detector is offline");
  await hook("/alerts", "p95 latency of /cart is back under 300 ms");
  await hook("/deploys?topic=billing", {
    status: "failed",
    service: "billing",
    error: "migration 0042 timed out",
  });
  await hook("/deploys", {
    status: "failed",
    error: `registry refused the token ${CREDENTIAL}`,
    ...deploy,
  });
  for (let event = 0; event < 3; event++) await agent.event();

  await page.getByRole("link", { name: /registry refused.*delivered/ }).waitFor();
  await look(page, "messages");
  await page.getByRole("link", { name: /registry refused/ }).click();
  assert.equal(await page.locator(".diff del").last().textContent(), CREDENTIAL);
  assert.equal(await page.locator(".diff ins").last().textContent(), "[redacted]");
  await page.locator(".detail summary").first().click();
  await look(page, "way");
  await press("Dry run");
  await see("It would pass");
  await look(page, "dry-run");

  await page.getByRole("link", { name: /migration 0042/ }).click();
  await see('No open session subscribes to the topic "billing"');
  await page.keyboard.press("/");
  await page.keyboard.type("SONIC");
  await page.locator(".messages a").nth(1).waitFor({ state: "detached" });
  await page.locator(".messages a").press("Enter");
  await see("the fuse was lit");
  await look(page, "held");
  await press("Retry");
  await see("held again");
  await page.keyboard.press("Escape");
  await page.getByRole("searchbox").fill("");
});

test("prompts are allowed and denied, beside pairing codes", async () => {
  const allowed = agent.ask("abcde", '{ "command": "cargo test -p cart totals" }');
  await go("Approvals");
  await see("cargo test -p cart");
  await see("sluice access pair k7m2qx");
  assert.equal(await page.title(), "(2) Sluice");
  await press("Allow");
  assert.equal(await allowed, "allow");

  const denied = agent.ask("fghij", `git push --force origin main # ${ATTACK}`);
  await see(ATTACK);
  await look(page, "approvals");
  await press("Deny");
  assert.equal(await denied, "deny");
  await see("Nothing needs your approval");
});

test("the overview has sessions, sources, guests and traffic", async () => {
  await hook("/", "no token");
  await go("Overview");
  await page.getByRole("row", { name: /checkout confirmed/ }).waitFor();
  await page.getByRole("row", { name: /deploys ready.*summary → redact/ }).waitFor();
  await page.getByRole("row", { name: /trap ready filter none 4 2/ }).waitFor();
  await page.getByRole("row", { name: /401/ }).waitFor();
  await see("6 passed");
  await look(page, "overview");
  await page.getByRole("row", { name: /401/ }).scrollIntoViewIfNeeded();
  await look(page, "tables");
});

test("files are pasted, dropped, shown and saved, and nothing in a message runs", async () => {
  await go("Chat");
  const png = [...(await page.screenshot({ clip: { x: 0, y: 0, width: 240, height: 120 } }))];
  await page.evaluate(
    ([png, svg]) => {
      const holding = (/** @type {File} */ file) => {
        const transfer = new DataTransfer();
        transfer.items.add(file);
        return transfer;
      };
      const clipboardData = holding(new File([new Uint8Array(png)], "shot.png"));
      document
        .querySelector("textarea")
        ?.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
      const dataTransfer = holding(new File([svg], "logo.svg", { type: "image/svg+xml" }));
      document.querySelector(".thread")?.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    },
    [png, SVG],
  );
  await see("logo.svg");
  await say(ATTACK);
  const { meta } = await agent.event();
  assert.equal(meta.file_count, "2");
  assert.deepEqual([...(await readFile(meta.file_path))], png);

  await writeFile(join(agent.project, "report.html"), ATTACK);
  const text = `${ATTACK}\n\n[link](javascript:window.attacked=1) ![picture](https://example.com/a.png)`;
  await agent.call("reply", { chat_id, text, files: ["report.html"] });
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "report.html" }).click();
  assert.equal(await readFile(await (await saving).path(), "utf8"), ATTACK);
  await page.locator(".posts img").waitFor();
  assert.equal(await page.locator(".posts :is(img, script, a[href^=javascript])").count(), 1);
  assert.equal(await page.evaluate(() => "attacked" in window), false);
  await look(page, "files");
});

test("long lists are paged, and a second tab is live too", async () => {
  const tab = await context.newPage();
  await tab.goto(`${origin}/console#/messages`);
  await tab.getByText("Sonic boom").waitFor();
  for (let run = 1; run <= 50; run++) await hook("/deploys", { status: "started", run });
  await tab.getByText('"run":50}').waitFor();
  assert.equal(await tab.locator(".messages a").count(), 50);
  await tab.getByRole("button", { name: "Older" }).click();
  await tab.getByText("Sonic boom").waitFor();
  await tab.close();

  for (let step = 1; step <= 50; step++)
    await agent.call("reply", { chat_id, text: `Step ${step}.` });
  await see("Step 50.");
  await press("Show earlier messages");
  await see("Why did the nightly build fail?");
});

test("it reconnects after a takeover, and keeps what could not be sent", async () => {
  hub.kill("SIGKILL");
  await agent.call("reply", { chat_id, text: "Still here." }).catch(async () => {
    await agent.call("reply", { chat_id, text: "Still here." });
  });
  await see("Still here.");

  agent.process.kill("SIGKILL");
  await once(agent.process, "exit");
  await see("No hub is running");
  await say("Are you back?");
  await see("Not sent");
  await look(page, "offline");
  hub = await serve();
  await page.getByRole("alert").waitFor({ state: "hidden" });
  await press("Send");
  await see(/^waiting$/);
  agent = await Agent.start("checkout");
  assert.equal((await agent.event()).content, "Are you back?");
});

test("nothing went wrong on the way", () => assert.deepEqual(faults, []));

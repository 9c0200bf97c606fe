// Scripted sessions of the real binary, and Chromium. tests/e2e/console/browser.rs makes the home.

import { execFile, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

const { SLUICE = "sluice", SLUICE_SCREENSHOTS, PATH = "" } = process.env;
const CHANNEL = "notifications/claude/channel";

/** @param {string[]} words */
export async function sluice(...words) {
  return (await promisify(execFile)(SLUICE, words)).stdout.trim();
}

/** Runs `sluice console`, and returns the link that it prints and what it gives the browser. */
export async function openConsole() {
  const [folder, opened] = [join(homedir(), "openers"), join(homedir(), "opened")];
  mkdirSync(folder);
  const script = `#!/bin/sh\nprintf %s "$1" > "$HOME/opening" && mv "$HOME/opening" "$HOME/opened"`;
  for (const name of ["xdg-open", "open"])
    writeFileSync(join(folder, name), script, { mode: 0o700 });
  const env = { ...process.env, PATH: folder + delimiter + PATH };
  const { stdout } = await promisify(execFile)(SLUICE, ["console"], { env });
  while (!existsSync(opened)) await setTimeout(50);
  return { link: stdout.trim(), argument: readFileSync(opened, "utf8") };
}

/** Waits until a hub listens, with every guest compiled. */
export async function ready() {
  for (;;) {
    const { hub, guests } = JSON.parse(await sluice("status", "--json"));
    if (hub?.listening && guests.every(({ state }) => state === "ready")) return;
    await setTimeout(50);
  }
}

/** Starts a hub that has no session. */
export async function serve() {
  const server = spawn(SLUICE, ["serve"], { stdio: ["ignore", "ignore", "pipe"] });
  process.on("exit", () => server.kill());
  await once(server.stderr, "data");
  await ready();
  return server;
}

export class Agent {
  /** @type {any[]} */
  #unread = [];
  #arrivals = new EventEmitter();
  #requests = 0;

  /** @param {string} name */
  static async start(name) {
    const agent = new Agent(name);
    const clientInfo = { name: "scripted-agent", version: "1.0.0" };
    await agent.#request("initialize", {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo,
    });
    agent.#write({ method: "notifications/initialized" });
    return agent;
  }

  /** @param {string} name */
  constructor(name) {
    this.project = join(homedir(), name);
    mkdirSync(this.project, { recursive: true });
    this.process = spawn(SLUICE, ["mcp"], { cwd: this.project, stdio: ["pipe", "pipe", "ignore"] });
    createInterface(this.process.stdout).on("line", (line) => {
      this.#unread.push(JSON.parse(line));
      this.#arrivals.emit("line");
    });
  }

  /** @returns {Promise<{ content: string, meta: Record<string, string> }>} */
  async event() {
    return (await this.#take(({ method }) => method === CHANNEL)).params;
  }

  /**
   * @param {string} name
   * @param {object} input
   * @returns {Promise<string>}
   */
  async call(name, input) {
    const { content, isError } = await this.#request("tools/call", { name, arguments: input });
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  }

  /**
   * Raises a permission prompt, and waits for its verdict.
   * @param {string} request_id
   * @param {string} input_preview
   * @returns {Promise<string>}
   */
  async ask(request_id, input_preview) {
    const params = {
      request_id,
      tool_name: "Bash",
      description: "Run a shell command",
      input_preview,
    };
    this.#write({ method: `${CHANNEL}/permission_request`, params });
    return (await this.#take((message) => message.params?.request_id === request_id)).params
      .behavior;
  }

  /**
   * @param {string} method
   * @param {object} params
   */
  async #request(method, params) {
    const id = ++this.#requests;
    this.#write({ id, method, params });
    return (await this.#take((message) => message.id === id)).result;
  }

  /** @param {object} message */
  #write(message) {
    this.process.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /** @param {(message: any) => boolean} isWanted */
  async #take(isWanted) {
    const signal = AbortSignal.timeout(30_000);
    while (!this.#unread.some(isWanted)) await once(this.#arrivals, "line", { signal });
    return this.#unread.splice(this.#unread.findIndex(isWanted), 1)[0];
  }
}

export function launch() {
  const places = PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  const executablePath = places.find(existsSync);
  if (!executablePath) throw new Error("there is no chromium on PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Checks that the page fits a phone. If SLUICE_SCREENSHOTS names a folder, also keeps pictures there.
 * @param {import("playwright-core").Page} page
 * @param {string} name
 */
export async function look(page, name) {
  const looks = /** @type {const} */ ([
    ["phone", "light", 390, 780],
    ["dark", "dark", 1200, 760],
    ["light", "light", 1200, 760],
  ]);
  for (const [kind, colorScheme, width, height] of looks) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme });
    if (SLUICE_SCREENSHOTS)
      await page.screenshot({ path: join(SLUICE_SCREENSHOTS, `${name}-${kind}.png`) });
    const tooWide = await page.evaluate(() =>
      [...document.querySelectorAll("html, .page, .scroller, .bar")]
        .filter((box) => box.scrollWidth > box.clientWidth)
        .map((box) => box.className || box.tagName),
    );
    if (tooWide.length) throw new Error(`${name} (${kind}) scrolls sideways: ${tooWide}`);
  }
}

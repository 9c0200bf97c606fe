// The same job without Sluice: a channel on Bun and the official MCP SDK, with no sandbox.
// Usage: bun channel.js PORT [DATABASE]. With a database, an event is synced to disk before its answer.
import { Database } from "bun:sqlite";
import { createHmac, timingSafeEqual } from "node:crypto";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const [port, database] = process.argv.slice(2);
const secret = process.env.SECRET;
const tokens = /\b(?:gh[opsur]_|xox[abp]-|sk-|AKIA)[\w-]{16,}/g;

/** Everything that arrives in one turn of the event loop shares a transaction. */
class Journal {
  #pending = [];

  /** @param {string} path */
  constructor(path) {
    const db = new Database(path);
    db.run("pragma journal_mode = wal");
    db.run("pragma synchronous = full");
    db.run("create table if not exists journal (delivery text, body blob, text text)");
    db.run(
      "create unique index if not exists repeats on journal (delivery) where delivery notnull",
    );
    const add = db.query("insert or ignore into journal values (?, ?, ?)");
    this.write = db.transaction((rows) => {
      for (const row of rows) add.run(row);
    });
  }

  /** @param {[string | null, Buffer, string]} row */
  keep(row) {
    if (this.#pending.push(row) === 1) {
      this.synced = new Promise(setImmediate).then(() => this.write(this.#pending.splice(0)));
    }
    return this.synced;
  }
}

/**
 * @param {string | null} given
 * @param {string} expected
 */
function matches(given, expected) {
  const [a, b] = [Buffer.from(given ?? ""), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** For each path: the text of a request, or nothing if it is not authentic. */
const sources = {
  "/": (headers, body) => matches(headers.get("authorization"), `Bearer ${secret}`) && `${body}`,
  "/github": (headers, body) => {
    const signature = createHmac("sha256", secret).update(body).digest("hex");
    if (!matches(headers.get("x-hub-signature-256"), `sha256=${signature}`)) return false;
    const { sender, repository, issue, comment } = JSON.parse(`${body}`);
    const place = `${repository.full_name}#${issue.number}: ${issue.title}`;
    return [`${sender.login} commented on ${place}`, comment.body, comment.html_url].join("\n");
  },
};

const capabilities = { experimental: { "claude/channel": {} } };
const mcp = new Server({ name: "rival", version: "1" }, { capabilities });
await mcp.connect(new StdioServerTransport());
const journal = database && new Journal(database);
let events = 0;

const handler = (path) => async (request) => {
  const body = Buffer.from(await request.arrayBuffer());
  const text = sources[path](request.headers, body);
  if (!text) return new Response("refused", { status: 401 });
  const content = text.replace(tokens, "[redacted]");
  if (journal) await journal.keep([request.headers.get("x-github-delivery"), body, content]);
  const meta = { chat_id: `${++events}`, path, ts: new Date().toISOString() };
  await mcp.notification({ method: "notifications/claude/channel", params: { content, meta } });
  return new Response("ok");
};

const routes = Object.fromEntries(Object.keys(sources).map((path) => [path, handler(path)]));
Bun.serve({ hostname: "127.0.0.1", port: Number(port), routes });

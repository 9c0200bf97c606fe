// Plays the agent with the official SDK: answers one event, raises a prompt, prints the verdict.
// Usage: node client.js PATH_TO_SLUICE

import assert from "node:assert/strict";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { z } from "zod";

const ChannelEvent = z.object({
  method: z.literal("notifications/claude/channel"),
  params: z.object({ content: z.string(), meta: z.record(z.string(), z.string()) }),
});

const Verdict = z.object({
  method: z.literal("notifications/claude/channel/permission"),
  params: z.object({ request_id: z.string(), behavior: z.enum(["allow", "deny"]) }),
});

const client = new Client({ name: "sdk-agent", version: "1.0.0" });
client.onerror = (error: Error): never => assert.fail(error);

const event = new Promise<z.infer<typeof ChannelEvent>>((resolve) =>
  client.setNotificationHandler(ChannelEvent, resolve),
);
const verdict = new Promise<z.infer<typeof Verdict>>((resolve) =>
  client.setNotificationHandler(Verdict, resolve),
);

await client.connect(new StdioClientTransport({ command: process.argv[2], args: ["mcp"] }));
assert.deepEqual(client.getServerCapabilities()?.experimental?.["claude/channel"], {});

const { tools } = await client.listTools();
assert.ok(tools.some((tool) => tool.name === "reply"));

const { content, meta } = (await event).params;
const result = await client.callTool({
  name: "reply",
  arguments: { chat_id: meta.chat_id, text: `${meta.user} said ${content}` },
});
assert.ok(!result.isError, JSON.stringify(result));

await client.notification({
  method: "notifications/claude/channel/permission_request",
  params: { request_id: "abcde", tool_name: "Bash", description: "Run", input_preview: "ls" },
});
const { request_id, behavior } = (await verdict).params;
console.log(`${request_id}: ${behavior}`);

await client.close();

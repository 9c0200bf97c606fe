// A replier that posts the agent's replies to an API. The host adds the key;
// the guest never sees it.
//
//   sluice guest build
//   sluice add typescript-replier.wasm --source local --set url=https://api.example.com/messages

import { get as getConfig } from "sluice:channel/config@0.1.0";
import type { Reply } from "sluice:channel/replier@0.1.0";

interface Settings {
  url: URL;
  /** The API is on this machine or a private network. */
  isPrivate: boolean;
}

// A thrown string is the error that Sluice shows.
function readSettings(): Settings {
  const config: { url?: unknown; private?: unknown } = JSON.parse(getConfig());
  try {
    return { url: new URL(`${config.url}`), isPrivate: config.private === true };
  } catch {
    throw "config: url must be an address, such as https://api.example.com/messages";
  }
}

export const replier = {
  async send(reply: Reply): Promise<string> {
    const response = await fetch(readSettings().url, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ to: reply.recipient, text: reply.text }),
    }).catch((error: unknown) => {
      throw `cannot reach the API: ${error}`;
    });
    if (!response.ok) {
      throw `the API answered ${response.status}: ${await response.text()}`;
    }
    return "sent";
  },
};

export const manifest = {
  describe(): string {
    const { url, isPrivate } = readSettings();
    return `
      about = "Posts the agent's replies to an API."

      [guest]
      hosts = [{ url = ${JSON.stringify(url.origin)}, private = ${isPrivate} }]
      secrets.API_KEY = { host = ${JSON.stringify(url.host)}, header = "X-Api-Key" }
    `;
  },
};

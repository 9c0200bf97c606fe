// Runs the emulator on a free loopback port, prints its address, and plays a user who chats and approves.

import { once } from "node:events";
import TelegramServer from "telegram-test-api";

const server = new TelegramServer({ host: "127.0.0.1" });
server.config.port = 0; // Its constructor takes 0 for "not set".
await server.start();
server.config.apiURL = `http://127.0.0.1:${server.server.address().port}`;
console.log(server.config.apiURL);

const user = server.getClient(process.argv[2], { userId: 42, chatId: 42, timeout: 120_000 });

/** @returns {Promise<{ text: string, reply_markup?: { inline_keyboard: { callback_data: string }[][] } }>} */
async function nextMessage() {
  const { result } = await user.getUpdates();
  return result[0].message;
}

await once(process.stdin, "data");
await user.sendMessage(user.makeMessage("ping"));
console.log(`reply: ${(await nextMessage()).text}`);

const [[allow]] = (await nextMessage()).reply_markup.inline_keyboard;
const edited = server.waitBotEdits();
await user.sendCallback(user.makeCallbackQuery(allow.callback_data));
await edited;
console.log("the prompt was closed");

// Writing a message: text, a quote, and files that are chosen, pasted or dropped.

import { post } from "./api.js";
import { complain, fill, h, icon, iconButton, toast } from "./dom.js";
import { bytes } from "./format.js";

/**
 * @typedef {{ id: string, text: string }} Quote
 * @typedef {{ text: string, files: File[], quote?: Quote, id?: string }} Draft
 *   It keeps its `id` from a failed send until it is changed, so that it cannot arrive twice.
 */

const FILES = 10;
const FILE_BYTES = 25 * 2 ** 20;

/** @param {() => void} onSent */
export function composer(onSent) {
  /** @type {Map<string, Draft>} */
  const drafts = new Map();
  let [chat, pid] = ["", 0];
  /** Messages leave one at a time, to keep their order. */
  let sending = Promise.resolve();

  const extras = h("div", "extras");
  const input = h("textarea", { rows: 1, ariaLabel: "Message" });
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  const sendButton = iconButton("send", "Send", send);
  sendButton.classList.add("primary");
  const attachButton = iconButton("attach", "Attach files", () => picker.click());
  const box = h("div", "box", extras, h("div", "entry", attachButton, input, sendButton), picker);

  const draft = (name = chat) => drafts.get(name) ?? { text: "", files: [] };

  /** @param {Partial<Draft>} change */
  function update(change) {
    drafts.set(chat, { ...draft(), ...change, id: undefined });
    draw();
    input.focus();
  }

  function draw() {
    const { text, files, quote } = draft();
    if (input.value !== text) input.value = text;
    input.placeholder = `Message ${chat}`;
    const without = (/** @type {File} */ file) => files.filter((other) => other !== file);
    fill(
      extras,
      quote && chip("quote", quote.text, () => update({ quote: undefined })),
      files.map((file) =>
        chip("file", `${file.name} · ${bytes(file.size)}`, () => update({ files: without(file) })),
      ),
    );
  }

  /** @param {Iterable<File>} given */
  function attach(given) {
    const files = [...draft().files];
    for (const file of given) {
      if (file.size > FILE_BYTES) toast(`${file.name} is over the limit of 25 MiB.`);
      else if (files.length === FILES) toast(`${file.name} was left out: ${FILES} is the limit.`);
      else files.push(file);
    }
    update({ files });
  }

  function send() {
    const [to, session, sent] = [chat, pid, { ...draft() }];
    if (!sent.text.trim() && !sent.files.length) return;
    sent.id ??= `m${crypto.randomUUID().slice(-12)}`;
    update({ text: "", files: [], quote: undefined });
    const giveBack = (/** @type {Error} */ error) => {
      const since = draft(to);
      const text = `${sent.text}\n${since.text}`;
      const merged = { text, files: [...sent.files, ...since.files], quote: sent.quote };
      drafts.set(to, since.text || since.files.length ? merged : sent);
      draw();
      complain(new Error(`not sent: ${error.message}`));
    };
    sending = sending.then(() => deliver(to, session, sent)).then(onSent, giveBack);
  }

  input.oninput = () => update({ text: input.value });
  input.onkeydown = (event) => {
    if (event.key === "Escape") update({ quote: undefined });
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  };
  input.onpaste = (event) => {
    if (!event.clipboardData?.files.length) return;
    event.preventDefault();
    attach(event.clipboardData.files);
  };
  picker.onchange = () => {
    attach(picker.files ?? []);
    picker.value = "";
  };

  return {
    element: h("div", "composer", box),
    quote: (/** @type {Quote} */ quote) => update({ quote }),
    /**
     * @param {string} name
     * @param {number} process
     */
    address(name, process) {
      const hasMoved = name !== chat;
      [chat, pid] = [name, process];
      if (hasMoved) draw();
    },
    /** @param {HTMLElement} area */
    acceptDrops(area) {
      area.ondragover = (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        area.classList.add("dropping");
      };
      area.ondragleave = () => area.classList.remove("dropping");
      area.ondrop = (event) => {
        area.classList.remove("dropping");
        if (!event.dataTransfer?.files.length) return;
        event.preventDefault();
        attach(event.dataTransfer.files);
      };
    },
  };
}

/**
 * @param {string} chat
 * @param {number} pid
 * @param {Draft} draft
 */
async function deliver(chat, pid, { id: message_id, text, files, quote }) {
  for (const [index, file] of files.entries()) {
    await post("file", { chat, message_id, index, name: file.name }, file);
  }
  const names = files.map(({ name }) => name);
  await post("chat", {}, { chat, pid, message_id, text, quoted: quote?.id, files: names });
}

/**
 * @param {"quote" | "file"} kind
 * @param {string} text
 * @param {() => void} remove
 */
function chip(kind, text, remove) {
  const label = h("span", "grow", text);
  return h("span", "chip", icon(kind), label, iconButton("close", `Remove ${kind}`, remove));
}

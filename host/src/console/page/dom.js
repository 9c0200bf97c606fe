// Building the page. Strings only ever become text nodes: nothing here parses HTML.

/** @typedef {Node | string | false | null | undefined} Child */

const ICONS = {
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  approvals: "M12 3l7 3v6c0 4-3 7.5-7 9-4-1.5-7-5-7-9V6zM9 12l2 2 4-4",
  messages: "M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2h4l1-2h5",
  overview: "M5 20v-8M12 20V4M19 20V9",
  attach:
    "M19 11l-7 7a4.5 4.5 0 0 1-6.4-6.4l7.5-7.5a3 3 0 0 1 4.3 4.3L10 15.8a1.5 1.5 0 0 1-2.2-2.2L14.5 7",
  send: "M12 19V5M6 11l6-6 6 6",
  quote: "M9 7l-5 5 5 5M4 12h11a5 5 0 0 1 5 5v1",
  close: "M6 6l12 12M18 6L6 18",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  lock: "M6 11h12v9H6zM8 11V8a4 4 0 0 1 8 0v3",
};

/** @type {Record<string, string>} */
const TONES = {
  good: "delivered answered passed pass ready confirmed allow",
  busy: "waiting offered compiling unconfirmed replace",
  warn: "held expired stalled",
  bad: "failed refused deny",
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties Its classes, or its properties.
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = {}, ...children) {
  const given = typeof properties === "string" ? { className: properties } : properties;
  return fill(Object.assign(document.createElement(tag), given), ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) if (child) parent.append(child);
  return parent;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Makes `parent` show `items`. One that has not changed keeps its element, and so its focus,
 * its selection and whatever was unfolded in it.
 * @template Item
 * @param {Element} parent
 * @param {Item[]} items
 * @param {(item: Item) => Element} draw
 * @returns {boolean} Whether anything was added or removed.
 */
export function sync(parent, items, draw) {
  const wanted = new Map(items.map((item) => [JSON.stringify(item), item]));
  const stale = [...parent.children].filter((child) => !wanted.has(drawnFrom.get(child) ?? ""));
  for (const child of stale) child.remove();
  const kept = new Map([...parent.children].map((child) => [drawnFrom.get(child), child]));
  let next = parent.firstElementChild;
  for (const [key, item] of wanted) {
    const element = kept.get(key) ?? draw(item);
    drawnFrom.set(element, key);
    if (element === next) next = element.nextElementSibling;
    else parent.insertBefore(element, next);
  }
  return stale.length > 0 || kept.size < wanted.size;
}

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", ICONS[name]);
  return svg;
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {() => void} onclick
 */
export function iconButton(name, label, onclick) {
  const properties = { className: "icon-button", title: label, ariaLabel: label, onclick };
  return h("button", properties, icon(name));
}

/**
 * A button whose work takes a moment, and may fail.
 * @param {string} label
 * @param {() => Promise<unknown>} work
 */
export function action(label, work, className = "") {
  const button = h("button", { className }, label);
  button.onclick = async () => {
    if (button.ariaBusy || button.ariaDisabled) return;
    button.ariaBusy = "true";
    await work().catch(complain);
    button.ariaBusy = null;
  };
  return button;
}

/** The class that colours a state. @param {string} state */
export function tone(state) {
  return Object.keys(TONES).find((name) => TONES[name].split(" ").includes(state)) ?? "quiet";
}

/** @param {string} state */
export function pill(state, label = state) {
  return h("span", `pill ${tone(state)}`, label);
}

/** With a capital first. @param {string} text */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Sluice's own words, in which `this` is code. @param {string} text */
export function prose(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} title
 * @param {string} help
 */
export function empty(name, title, help) {
  return h("div", "empty", icon(name), h("h2", {}, title), h("p", {}, prose(help)));
}

/** Text that scrolls, and so can take the keyboard. @param {Child[]} text */
export function block(...text) {
  return h("pre", { tabIndex: 0 }, text);
}

export const toasts = h("div", { className: "toasts", role: "status" });

/** @param {string} text */
export function toast(text) {
  const note = h("p", {}, prose(text));
  fill(toasts, note);
  setTimeout(() => note.remove(), 7000);
}

/** @param {Error} error */
export function complain({ message }) {
  toast(sentence(message));
}

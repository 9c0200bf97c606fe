// Numbers and times, in the reader's own conventions.

import { h } from "./dom.js";

const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "short" });
const EXACT = new Intl.DateTimeFormat([], { timeStyle: "medium" });
const DATE = new Intl.DateTimeFormat([], { month: "short", day: "numeric" });

/** @param {number} at */
export const clock = (at) => CLOCK.format(at);

/** @param {number} value */
export const count = (value) => value.toLocaleString();

/** @param {number} size */
export function bytes(size) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  const value = size / 1000 ** power;
  return `${value.toFixed(power && value < 100 ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** @param {number} micros */
export function duration(micros) {
  return micros < 1000 ? `${micros} µs` : `${(micros / 1000).toFixed(1)} ms`;
}

/** A moment, with its date unless that is today. @param {number} at */
export function time(at, { seconds = false } = {}) {
  const moment = new Date(at);
  const day = moment.toDateString() === new Date().toDateString() ? "" : `${DATE.format(at)}, `;
  const properties = { dateTime: moment.toISOString(), title: moment.toLocaleString() };
  return h("time", properties, day + (seconds ? EXACT : CLOCK).format(at));
}

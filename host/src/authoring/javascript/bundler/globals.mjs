// What QuickJS lacks.

import stderr from "wasi:cli/stderr@0.2.12";
import wasiRandom from "wasi:random/random@0.2.12";

/** The most that one blocking write of WASI takes. */
const WRITE_BYTES = 4096;

/** @param {unknown} value */
function show(value) {
  if (value instanceof Error) {
    return `${value}\n${value.stack}`;
  }
  try {
    return typeof value === "object" ? JSON.stringify(value) : String(value);
  } catch {
    return String(value);
  }
}

/** @param {unknown[]} values */
function log(...values) {
  const bytes = new TextEncoder().encode(`${values.map(show).join(" ")}\n`);
  // Not kept, since a stream from the top of a module would belong to the build.
  const stream = stderr.getStderr();
  for (let at = 0; at < bytes.length; at += WRITE_BYTES) {
    stream.blockingWriteAndFlush(bytes.slice(at, at + WRITE_BYTES));
  }
  stream[Symbol.dispose]();
}

export const console = { log, debug: log, info: log, warn: log, error: log };

/** The engine seeds its own when the guest is built, so every instance would draw the same numbers. */
export function random() {
  return Number(BigInt(wasiRandom.getRandomU64()) >> BigInt(11)) / 2 ** 53;
}

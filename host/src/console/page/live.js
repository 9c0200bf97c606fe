// Following the hub's changes, through any number of takeovers.

import { request, session, Unreachable } from "./api.js";
import { complain } from "./dom.js";

const FIRST_RETRY = 250;
const LONGEST_RETRY = 4000;
/** After a refresh, the page rests this many times as long as that took. */
const REST = 4;

/** @param {number} millis */
const sleep = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

/**
 * A browser opens few connections to one server, so one tab listens and tells the others.
 * @param {(connected: boolean) => void} hear Called after each change, and while no hub answers.
 */
export function follow(hear) {
  const tabs = new BroadcastChannel("changes");
  tabs.onmessage = ({ data }) => hear(data);
  const tell = (/** @type {boolean} */ connected) => {
    tabs.postMessage(connected);
    hear(connected);
  };
  let retry = () => {};
  session.addEventListener("signed-in", () => retry());
  navigator.locks.request("changes", async () => {
    for (let pause = FIRST_RETRY; ; pause = Math.min(pause * 2, LONGEST_RETRY)) {
      try {
        const signals = (await request("events")).body?.getReader();
        pause = FIRST_RETRY;
        while (signals && !(await signals.read()).done) tell(true);
      } catch (error) {
        // A takeover is over before anyone needs to know of it.
        if (pause > FIRST_RETRY && error instanceof Unreachable) tell(false);
      }
      await new Promise((resolve) => {
        retry = () => resolve(null);
        setTimeout(retry, pause);
      });
    }
  });
}

/**
 * Runs `work` one call at a time. Calls that come meanwhile share one later run.
 * @param {() => Promise<unknown>} work
 */
export function paced(work) {
  let [isRunning, isDue] = [false, false];
  return async () => {
    isDue = true;
    if (isRunning) return;
    isRunning = true;
    while (isDue) {
      isDue = false;
      const began = performance.now();
      await work().catch(unlessOffline);
      await sleep((performance.now() - began) * REST);
    }
    isRunning = false;
  };
}

/** The banner speaks for a hub that is away. @param {Error} error */
export function unlessOffline(error) {
  if (!(error instanceof Unreachable)) complain(error);
}

/**
 * Lets only the latest call of `work` finish, so that a slow answer never replaces a newer one.
 * @param {(isCurrent: () => boolean) => Promise<void>} work
 */
export function latest(work) {
  let calls = 0;
  return () => {
    const call = ++calls;
    return work(() => call === calls);
  };
}

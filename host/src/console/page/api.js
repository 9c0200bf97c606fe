// Requests to the hub. Each carries the proof that goes with the cookie.

/** @typedef {Record<string, string | number | null | undefined>} Query */

const PROOF = "sluice-proof";

/** Fires "signed-out", and "signed-in" when this tab or another does. */
export const session = new EventTarget();
const signedIn = () => session.dispatchEvent(new Event("signed-in"));
addEventListener("storage", ({ key }) => key === PROOF && signedIn());

/** No hub answered. */
export class Unreachable extends Error {
  message = "the hub cannot be reached";
}

/**
 * @param {string} endpoint
 * @param {Query} query
 * @param {RequestInit} options
 */
export async function request(endpoint, query = {}, options = {}) {
  const url = new URL(`/console/api/${endpoint}`, location.origin);
  for (const [name, value] of Object.entries(query)) {
    if (value || value === 0) url.searchParams.set(name, String(value));
  }
  const headers = { [PROOF]: localStorage.getItem(PROOF) ?? "" };
  const response = await fetch(url, { headers, ...options }).catch(() => {
    throw new Unreachable();
  });
  if (response.ok) return response;
  if (response.status === 401) session.dispatchEvent(new Event("signed-out"));
  throw new Error(await response.text());
}

/**
 * @param {string} endpoint
 * @param {Query} [query]
 */
export async function get(endpoint, query) {
  return (await request(endpoint, query)).json();
}

/**
 * @param {string} endpoint
 * @param {Query} query
 * @param {Blob | object} [content]
 */
export async function post(endpoint, query, content) {
  const body = content instanceof Blob ? content : JSON.stringify(content);
  return (await request(endpoint, query, { method: "POST", body })).json();
}

/** @param {string} token */
export async function signIn(token) {
  localStorage.setItem(PROOF, (await post("sign-in", {}, { token })).proof);
  signedIn();
}

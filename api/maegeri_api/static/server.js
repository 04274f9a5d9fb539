// Requests to the API: with the key, and patient while the server is away.

const PASSING_TROUBLE = [502, 503, 504];
const KEY_ITEM = "maegeri-key";
let needsKey;
let asking;

/** The server's refusal. Each of its `errors` has a `field` and a `message`. */
export class Refusal extends Error {
  constructor({ detail, errors }) {
    super(detail);
    this.errors = errors;
  }
}

export const storedKey = () => sessionStorage.getItem(KEY_ITEM);
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
export const showOffline = (isOffline) => (document.getElementById("offline").hidden = !isOffline);

/** One dialog serves all the requests that wait for it. */
export function askForKey(complaint = "") {
  const dialog = document.getElementById("key");
  asking ??= new Promise((resolve) => {
    dialog.querySelector(".error").textContent = complaint;
    dialog.onclose = () => {
      const input = dialog.querySelector("input");
      if (!input.checkValidity()) return dialog.showModal();
      sessionStorage.setItem(KEY_ITEM, input.value.trim());
      [input.value, asking] = ["", null];
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}

/** The response to a request. `body` is sent as it is if it has a `type`, and otherwise as JSON. */
export async function request(route, { method = "GET", body, type, signal } = {}) {
  // With this, a job whose answer was lost on the way is not stored twice.
  const headers = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-"), "Content-Type": type ?? "application/json" };
  const options = { method, headers, signal, body: type || body === undefined ? body : JSON.stringify(body) };
  for (;;) {
    signal?.throwIfAborted();
    needsKey ??= await fetch("healthz").then((answer) => answer.json()).then((alive) => alive.needs_key, () => undefined);
    if (needsKey && !storedKey() && route.startsWith("v1")) await askForKey();
    if (storedKey()) headers.Authorization = `Bearer ${storedKey()}`;
    const response = await fetch(route, options).catch(() => null);
    signal?.throwIfAborted();
    const isAway = !response || PASSING_TROUBLE.includes(response.status);
    showOffline(isAway);
    if (isAway) await pause(1);
    else if (response.status === 401) await askForKey(storedKey() ? "That key was not accepted." : "");
    else if (response.ok) return response;
    else throw new Refusal(await response.json().catch(() => ({ detail: `The server answered ${response.status}.`, errors: [] })));
  }
}

export async function call(route, options) {
  const response = await request(route, options);
  // A server that stops in the middle of an answer is asked again.
  return response.status === 204 ? null : response.json().catch((error) => (error instanceof TypeError && !options?.method ? call(route, options) : Promise.reject(error)));
}

export function upload(name, content) {
  if (content.size > 32e6) throw new Refusal({ detail: `${name} is larger than the limit of 32 MB.`, errors: [] });
  return call(`v1/files?name=${encodeURIComponent(name)}`, { method: "POST", body: content, type: "application/octet-stream" });
}

export async function download(route, name) {
  const href = URL.createObjectURL(await (await request(route)).blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Runs `update` every second until the page is left. */
export async function keepUpdating(signal, update) {
  while (!signal.aborted) {
    await update();
    do await pause(1);
    while (document.hidden && !signal.aborted);
  }
}

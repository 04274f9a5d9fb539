/** Requests to the API: with the key, and patient while the server or its database is away. */

import { save } from "../common/saving.ts";
import { Store } from "../common/store.ts";
import type { Alive, ErrorAnswer, FieldError, Upload } from "./types.ts";

const PASSING_TROUBLE = [502, 503, 504];
const KEY_ITEM = "maegeri-key";
const LARGEST_UPLOAD = 32e6;
export const SERVER_AWAY = "The server does not answer.";

/** Why requests are waiting, in words. It is empty while they get through. */
export const trouble = new Store("");

/** While a key is being asked for: why, and what to call once it is stored. */
export const keyQuestion = new Store<{ complaint: string; answered: () => void } | undefined>(undefined);

export class Refusal extends Error {
  readonly status: number;
  readonly errors: FieldError[];

  constructor(status: number, { detail, errors }: ErrorAnswer) {
    super(detail);
    this.status = status;
    this.errors = errors.length ? errors : [{ field: "", message: detail }];
  }
}

export interface Options {
  method?: "POST" | "DELETE";
  /** A `Blob` is sent as it is, and anything else as JSON. */
  body?: unknown;
  signal?: AbortSignal;
}

export function storedKey(): string | null {
  return sessionStorage.getItem(KEY_ITEM);
}

export function storeKey(key: string): void {
  sessionStorage.setItem(KEY_ITEM, key);
}

export function forgetKey(): void {
  sessionStorage.removeItem(KEY_ITEM);
}

export function pause(seconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
}

let asking: Promise<void> | undefined;

/** One question serves all the requests that wait for it. */
export function askForKey(): Promise<void> {
  const complaint = storedKey() ? "That key was not accepted." : "";
  asking ??= new Promise<void>((answered) => (keyQuestion.value = { complaint, answered })).then(() => {
    keyQuestion.value = undefined;
    asking = undefined;
  });
  return asking;
}

let needsKey: boolean | undefined;

/** Asking first spares the console a refusal. */
async function awaitKey(): Promise<void> {
  const alive = () => fetch("healthz").then((answer): Promise<Alive> => answer.json()).catch(() => undefined);
  needsKey ??= (await alive())?.needs_key;
  if (needsKey && !storedKey()) await askForKey();
}

async function request(route: string, { method, body, signal }: Options): Promise<Response> {
  const isFile = body instanceof Blob;
  const headers = new Headers({
    "Content-Type": isFile ? "application/octet-stream" : "application/json",
    // With this, a job whose answer was lost on the way is not stored twice.
    "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-"),
  });
  const sent = { method, headers, signal, body: isFile ? body : JSON.stringify(body) };
  for (;;) {
    await awaitKey();
    const key = storedKey();
    if (key) headers.set("Authorization", `Bearer ${key}`);
    const response = await fetch(route, sent).catch(() => undefined);
    signal?.throwIfAborted();
    if (!response || PASSING_TROUBLE.includes(response.status)) {
      // The server itself says when it is its database that is away.
      trouble.value = response?.status === 503 ? (await refusalOf(response)).message : SERVER_AWAY;
      await pause(1);
      continue;
    }
    trouble.value = "";
    if (response.ok) return response;
    if (response.status !== 401) throw await refusalOf(response);
    if (key === storedKey()) await askForKey();
  }
}

async function refusalOf(response: Response): Promise<Refusal> {
  const unexplained = { detail: `The server answered ${response.status}.`, errors: [] };
  return new Refusal(response.status, await response.json().catch(() => unexplained));
}

export async function call<Answer>(route: string, options: Options = {}): Promise<Answer> {
  const response = await request(route, options);
  try {
    return response.status === 204 ? (undefined as Answer) : await response.json();
  } catch (error) {
    const wasCutShort = error instanceof TypeError && !options.method;
    if (wasCutShort) return call(route, options);
    throw error;
  }
}

export function post<Answer>(route: string, body?: unknown, signal?: AbortSignal): Promise<Answer> {
  return call(route, { method: "POST", body, signal });
}

export async function upload(name: string, content: Blob): Promise<Upload> {
  if (content.size > LARGEST_UPLOAD) throw new Error(`${name} is larger than the limit of 32 MB.`);
  return await post(`v1/files?name=${encodeURIComponent(name)}`, content);
}

/** The file's name is made of the `parts`. */
export async function download(route: string, ...parts: string[]): Promise<void> {
  save(await (await request(route, {})).blob(), ...parts);
}

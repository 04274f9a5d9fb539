/** The WebSocket over which a posture is dragged. One request is under way at a time. */

import { askForKey, pause, SERVER_AWAY, storedKey, trouble } from "../../api/client.ts";
import type { ErrorAnswer, Position, Posture, Scene } from "../../api/types.ts";
import { Changing } from "../../common/store.ts";
import { asList, asMapping, asPosition, type Mapping } from "../../forms/paths.ts";

// A dragged target follows the pointer in steps that the server takes for a drag, so that no joint jumps.
const LONGEST_STEP = 0.04; // m
const POLICY_VIOLATION = 1008;

export interface Posed extends Posture {
  scene: Scene;
  figure: { markers: Record<string, Position> };
}

export class Conversation extends Changing {
  /** The last posture, and the request that it answers. */
  posed: Posed | undefined;
  answered: Mapping = {};
  /** Why the latest request has no posture. */
  refusal: ErrorAnswer | undefined;
  #socket: WebSocket | undefined;
  #wanted: Mapping | undefined;
  #sent: Mapping | undefined;
  #isDragged = false;
  #isWaiting = false;
  #isClosed = false;
  readonly #keysSent = new Set<string>();

  constructor() {
    super();
    this.#open();
  }

  get isOpen(): boolean {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /** Whether the last answer is to what is wanted now, and has come to rest. */
  get isAtRest(): boolean {
    return this.isOpen && !this.#isWaiting;
  }

  want(request: Mapping | undefined, isDragged: boolean): void {
    this.#wanted = request;
    this.#isDragged = isDragged;
    this.#send();
    this.changed();
  }

  close(): void {
    this.#isClosed = true;
    this.#socket?.close();
  }

  #open(): void {
    const socket = new WebSocket(new URL("v1/postures", location.href).href.replace("http", "ws"));
    this.#socket = socket;
    socket.onopen = () => {
      trouble.value = "";
      if (storedKey()) socket.send(JSON.stringify({ key: storedKey() }));
      this.#isWaiting = false;
      this.#sent = undefined;
      this.#send();
    };
    socket.onmessage = ({ data }) => this.#heard(JSON.parse(data));
    socket.onclose = (event) => this.#isClosed || this.#reopen(event);
  }

  async #reopen({ code, reason }: CloseEvent): Promise<void> {
    this.changed();
    if (code === POLICY_VIOLATION) await askForKey();
    else trouble.value = reason || SERVER_AWAY;
    // Firefox holds a socket back ever longer after each one that failed, so the server is awaited first.
    do await pause(code === POLICY_VIOLATION ? 0.1 : 1); while (
      !this.#isClosed && !(await fetch("healthz").catch(() => undefined))?.ok
    );
    if (!this.#isClosed) this.#open();
  }

  #heard(answer: Posed | ErrorAnswer): void {
    this.#isWaiting = false;
    this.refusal = "detail" in answer ? answer : undefined;
    if (!("detail" in answer)) {
      this.posed = answer;
      this.answered = this.#sent!;
    }
    this.#send();
    this.changed();
  }

  #send(): void {
    if (!this.#wanted || this.#isWaiting || !this.isOpen) return;
    const request = this.#isDragged && this.#sent ? stepTowards(this.#sent, this.#wanted) : this.#wanted;
    const isSettling = !this.refusal && this.posed?.settled === false; // which asking again brings about
    if (!isSettling && JSON.stringify(request) === JSON.stringify(this.#sent)) return;
    // The server keeps each key until it is given null.
    const cleared = Object.fromEntries([...this.#keysSent].map((key) => [key, null]));
    for (const key of Object.keys(request)) this.#keysSent.add(key);
    this.#sent = request;
    this.#isWaiting = true;
    this.#socket!.send(JSON.stringify({ ...cleared, ...request, scene: true }));
  }
}

function stepTowards(from: Mapping, to: Mapping): Mapping {
  const effectors = asList(to.effectors).map(asMapping).map((effector, place) => {
    const start = asPosition(asMapping(asList(from.effectors)[place]).target);
    const end = asPosition(effector.target);
    if (!start || !end) return effector;
    const share = LONGEST_STEP / Math.hypot(...end.map((value, axis) => value - start[axis]));
    return share >= 1
      ? effector
      : { ...effector, target: start.map((value, k) => value + share * (end[k] - value)) };
  });
  return { ...to, effectors };
}

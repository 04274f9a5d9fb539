/** What a page gets from the server, as state that draws it again when it comes. */

import { useEffect, useRef, useState } from "preact/hooks";
import { call, pause } from "./client.ts";

export interface Loaded<Value> {
  value?: Value;
  error?: Error;
}

interface Asked<Value> extends Loaded<Value> {
  /** Whether it answers the present question, and not an earlier one. */
  isCurrent: boolean;
}

/** The answer to a `question`, which is asked once it has stayed the same for `delay` seconds. */
export function useAnswer<Value>(
  question: string | undefined,
  ask: (signal: AbortSignal) => Promise<Value>,
  delay = 0,
): Asked<Value> {
  const [state, setState] = useState<Loaded<Value> & { question?: string }>({});
  useEffect(() => {
    if (question === undefined) return setState({});
    const asking = new AbortController();
    const keep = (loaded: Loaded<Value>) => asking.signal.aborted || setState({ ...loaded, question });
    const start = () => ask(asking.signal).then((value) => keep({ value }), (error) => keep({ error }));
    const timer = setTimeout(start, state.question === undefined ? 0 : 1000 * delay);
    return () => {
      clearTimeout(timer);
      asking.abort();
    };
  }, [question]);
  return { ...state, isCurrent: state.question === question };
}

/** What a route answers, again every so many `seconds` for as long as it `goesOn` and the page is seen. */
export function useRoute<Value>(
  route: string | undefined,
  seconds = 0,
  goesOn: (value: Value) => boolean = () => seconds > 0,
): Loaded<Value> & { refresh: () => void } {
  const [state, setState] = useState<Loaded<Value>>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    const polling = new AbortController();
    const { signal } = polling;
    async function poll(route: string) {
      for (;;) {
        const value = await call<Value>(route, { signal });
        setState({ value });
        if (!goesOn(value)) return;
        do await pause(seconds); while (document.hidden && !signal.aborted);
      }
    }
    if (route) poll(route).catch((error) => signal.aborted || setState({ error }));
    return () => polling.abort();
  }, [route, round]);
  return { ...state, refresh: () => setRound((count) => count + 1) };
}

export interface Followed<Value> extends Loaded<Value> {
  /** The version that the value is of, and when it was asked for, in milliseconds since 1970. */
  version?: string;
  askedAt?: number;
}

/**
 * What a route answers, again whenever its `version` has changed. A request under way is left to finish, or
 * a version that changes faster than the server answers would never be shown.
 */
export function useFollowed<Value>(
  route: string,
  version: string | undefined,
  rest: number,
): Followed<Value> {
  const [state, setState] = useState<Followed<Value>>({});
  const wanted = useRef({ version, wake: () => {} });
  wanted.current.version = version;
  useEffect(() => wanted.current.wake(), [version]);
  useEffect(() => {
    const following = new AbortController();
    const { signal } = following;
    async function follow() {
      let version: string | undefined;
      while (!signal.aborted) {
        if (wanted.current.version === undefined || wanted.current.version === version) {
          await new Promise<void>((wake) => (wanted.current.wake = wake));
          continue;
        }
        version = wanted.current.version;
        const asked = { version, askedAt: Date.now() };
        await call<Value>(route, { signal }).then(
          (value) => setState({ value, ...asked }),
          (error) => signal.aborted || setState((before) => ({ ...before, error })),
        );
        await pause(rest);
      }
    }
    follow();
    return () => following.abort();
  }, [route]);
  return state;
}

export interface Action {
  run: (work: () => Promise<unknown>) => Promise<void>;
  isBusy: boolean;
  error: Error | undefined;
}

/** For what a button does, so that its failure is shown and not lost. */
export function useAction(): Action {
  const [busy, setBusy] = useState(0);
  const [error, setError] = useState<Error>();
  async function run(work: () => Promise<unknown>) {
    setBusy((count) => count + 1);
    setError(undefined);
    await work().catch(setError);
    setBusy((count) => count - 1);
  }
  return { run, isBusy: busy > 0, error };
}

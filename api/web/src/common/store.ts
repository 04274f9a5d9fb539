import { useLayoutEffect, useReducer } from "preact/hooks";

/** Something that tells its listeners when it has changed. */
export class Changing {
  #listeners = new Set<() => void>();

  /** Returns what ends the subscription. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  protected changed(): void {
    for (const listener of [...this.#listeners]) listener();
  }
}

/** One value that several parts of a page share. */
export class Store<Value> extends Changing {
  #value: Value;

  constructor(value: Value) {
    super();
    this.#value = value;
  }

  get value(): Value {
    return this.#value;
  }

  set value(value: Value) {
    if (value === this.#value) return;
    this.#value = value;
    this.changed();
  }
}

/** Draws the component again whenever `source` changes. */
export function useChanges(source: Changing | undefined): void {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => source?.subscribe(redraw), [source]);
}

export function useStore<Value>(store: Store<Value>): Value {
  useChanges(store);
  return store.value;
}

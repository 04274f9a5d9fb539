/** A document that is being written. Its YAML is the one truth, which the fields read and change. */

import { useMemo } from "preact/hooks";
import { isCollection, isMap, parseDocument } from "yaml";
import { Changing, useChanges } from "../common/store.ts";
import { asList, isMapping, type Mapping, type Path, valueAt } from "./paths.ts";
import { layOut, STYLE, yamlOf } from "./yaml_text.ts";

const STORED = "maegeri-draft ";

/** It is kept in the browser under its page's address, so that no reload or other page loses it. */
export class Draft extends Changing {
  text = "";
  /** The last that could be read. */
  data: Mapping = {};
  syntaxError = "";
  isKept = true;
  readonly #address: string;
  readonly #original: string;

  constructor(address: string, original: string) {
    super();
    this.#address = address;
    this.#original = original;
    this.#read(original);
    this.#read(localStorage.getItem(STORED + address) ?? original);
  }

  get isEdited(): boolean {
    return this.text !== this.#original;
  }

  get(...path: Path): unknown {
    return valueAt(this.data, path);
  }

  /** Comments and the rest of the text stay. `undefined` removes a key, and any mapping that this empties. */
  set(path: Path, value: unknown): void {
    if (this.syntaxError) return;
    let document = parseDocument(this.text, { merge: true });
    const parents = path.slice(1).map((_, length) => path.slice(0, length + 1));
    const isInTheWay = (parent: Path) => document.hasIn(parent) && !isCollection(document.getIn(parent));
    // An alias has to be written out before one of its places can differ.
    if (parents.some(isInTheWay)) document = parseDocument(yamlOf(this.data));
    for (const parent of parents.filter(isInTheWay)) document.deleteIn(parent);

    if (value === undefined) {
      for (const place of [path, ...parents.reverse()].filter((each) => document.hasIn(each))) {
        const node = document.getIn(place);
        const isEmptied = isMap(node) && !node.items.length && typeof place.at(-1) === "string";
        if (place === path || isEmptied) document.deleteIn(place);
      }
    } else {
      document.setIn(path, value instanceof Object ? layOut(document.createNode(value)) : value);
    }
    this.write(document.toString(STYLE));
  }

  append(path: Path, item: unknown): void {
    const { length } = asList(this.get(...path));
    if (!length) this.set(path, [null]);
    const document = parseDocument(this.text);
    const list = document.getIn(path);
    if (isCollection(list) && item instanceof Object) list.flow = false;
    this.write(document.toString(STYLE));
    this.set([...path, length], item);
  }

  write(text: string): void {
    this.#read(text);
    try {
      if (this.isEdited) localStorage.setItem(STORED + this.#address, text);
      else localStorage.removeItem(STORED + this.#address);
      this.isKept = true;
    } catch {
      this.isKept = false; // the browser's storage is full
    }
    this.changed();
  }

  reset(): void {
    this.write(this.#original);
  }

  #read(text: string): void {
    this.text = text;
    try {
      const document = parseDocument(text, { merge: true });
      if (document.errors.length) throw document.errors[0];
      const data = document.toJS() ?? {};
      if (!isMapping(data)) {
        throw new Error("The text should be keys with their values, as in `duration: 1`.");
      }
      JSON.stringify(data); // which an alias of itself would not survive
      this.data = data;
      this.syntaxError = "";
    } catch (error) {
      this.syntaxError = (error as Error).message.split(":\n")[0];
    }
  }
}

export function useDraft(address: string, original: string): Draft {
  const draft = useMemo(() => new Draft(address, original), [address]);
  useChanges(draft);
  return draft;
}

/** The addresses below this one that have a draft, each with the name in its document. */
export function draftsBelow(address: string): { address: string; name: string }[] {
  return Object.keys(localStorage).filter((key) => key.startsWith(`${STORED}${address}/`)).sort().map(
    (key) => {
      const own = key.slice(STORED.length);
      return { address: own, name: String(new Draft(own, "").get("name") ?? "Untitled") };
    },
  );
}

/** Begins a page's draft from elsewhere, and gives its address. */
export function newDraft(below: string, data: Mapping): string {
  const address = `${below}/draft/${Date.now()}`;
  new Draft(address, "").write(yamlOf(data));
  return address;
}

export function discardDraft(address: string): void {
  localStorage.removeItem(STORED + address);
}

export function hasDraft(address: string): boolean {
  return localStorage.getItem(STORED + address) !== null;
}

/** A document that is being written. Its YAML is the one truth, which the fields read and change. */

import { useMemo } from "preact/hooks";
import { type Document, isMap, isSeq, parseDocument, visit, type YAMLMap } from "yaml";
import { Changing, useChanges } from "../common/store.ts";
import { discardDraft, draftAddresses, keepDraft, keptDraft } from "./keeping.ts";
import { asList, isMapping, type Mapping, type Path, valueAt } from "./paths.ts";
import { layOut, STYLE, yamlOf } from "./yaml_text.ts";

/** It is kept in the browser under its page's address, so that no reload or other page loses it. */
export class Draft extends Changing {
  text = "";
  /** The last that could be read. */
  data: Mapping = {};
  syntaxError = "";
  isKept = true;
  /** Whether it began as an earlier visit had left it. */
  isResumed: boolean;
  readonly #address: string;
  readonly #original: string;

  constructor(address: string, original: string) {
    super();
    this.#address = address;
    this.#original = original;
    this.#read(original);
    this.#read(keptDraft(address) ?? original);
    this.isResumed = this.isEdited && /\/(copy|example|shared)\//.test(address);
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
    const document = this.#editable();
    const parents = path.slice(1).map((_, length) => path.slice(0, length + 1));
    for (const parent of parents.filter((each) => document.hasIn(each))) {
      const node = document.getIn(parent);
      const suits = typeof path[parent.length] === "number" ? isSeq(node) : isMap(node);
      if (!suits) document.deleteIn(parent);
    }

    if (value === undefined) {
      for (const place of [path, ...parents.reverse()].filter((each) => document.hasIn(each))) {
        const node = document.getIn(place);
        const isEmptied = isMap(node) && !node.items.length && typeof place.at(-1) === "string";
        if (place === path || isEmptied) document.deleteIn(place);
      }
    } else {
      document.setIn(path, value instanceof Object ? layOut(document.createNode(value)) : value);
      (document.contents as YAMLMap).flow &&= Object.keys(this.data).length > 0; // it began as `{}`
    }
    this.write(document.toString(STYLE));
  }

  append(path: Path, item: unknown): void {
    const { length } = asList(this.get(...path));
    if (length) return this.set([...path, length], item);
    this.set(path, [item]);
  }

  write(text: string): void {
    this.#read(text);
    if (!this.isEdited) discardDraft(this.#address);
    this.isKept = !this.isEdited || keepDraft(this.#address, text);
    this.changed();
  }

  reset(): void {
    this.isResumed = false;
    this.write(this.#original);
  }

  /** Aliases are written out, so that a field changes one place and no other. */
  #editable(): Document {
    const document = parseDocument(this.text);
    let hasAliases = false;
    visit(document, { Alias: () => void (hasAliases = true) });
    return hasAliases || !isMap(document.contents) ? parseDocument(yamlOf(this.data)) : document;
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
  const nameAt = (own: string) => String(new Draft(own, "").get("name") ?? "Untitled");
  return draftAddresses().filter((own) => own.startsWith(`${address}/`)).map((own) => ({
    address: own,
    name: nameAt(own),
  }));
}

/** Begins a page's draft from elsewhere, and gives its address. */
export function newDraft(below: string, data: Mapping): string {
  const address = `${below}/draft/${Date.now()}`;
  new Draft(address, "").write(yamlOf(data));
  return address;
}

/** Where two jobs' documents differ. */

import { asMapping, isMapping, type Mapping } from "../../forms/paths.ts";

const NO_DIFFERENCE = /^(name$|model\.origin\.)/;
// With any other key changed, the objective measures something else.
const ONLY_THE_SEARCH = /^(seed|stop|runs|regions|migration|restart|accuracy|encoding|warm_start|draws)\b/;

export interface Difference {
  path: string;
  first: unknown;
  second: unknown;
}

export function differences(first: Mapping, second: Mapping): Difference[] {
  const [a, b] = [first, second].map((job) => new Map(leaves(job, "")));
  return [...new Set([...a.keys(), ...b.keys()])]
    .filter((path) => !NO_DIFFERENCE.test(path))
    .map((path) => ({ path, first: a.get(path), second: b.get(path) }))
    .filter(({ first, second }) => JSON.stringify(first) !== JSON.stringify(second));
}

export function askTheSame(found: Difference[]): boolean {
  return found.every(({ path }) => ONLY_THE_SEARCH.test(path));
}

/** A part of a list goes by its name if it has one, so that an added part shifts no other. */
function leaves(value: unknown, path: string): [string, unknown][] {
  const below = (key: unknown) => (path ? `${path}.${key}` : String(key));
  if (isMapping(value)) return Object.entries(value).flatMap(([key, part]) => leaves(part, below(key)));
  if (!Array.isArray(value) || !value.some(isMapping)) return [[path, value]];
  const names = value.map((part) => asMapping(part).name);
  const areNamed = names.every(Boolean) && new Set(names).size === names.length;
  return value.flatMap((part, place) => leaves(part, below(areNamed ? names[place] : place)));
}

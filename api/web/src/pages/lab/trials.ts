/** The files in the document of a lab job, or of a job that only fits markers. */

import type { Upload } from "../../api/types.ts";
import { withoutExtension } from "../../common/saving.ts";
import type { Draft } from "../../forms/draft.ts";
import { asList, asMapping } from "../../forms/paths.ts";
import { nameOf } from "../../forms/uploads.ts";

const STANDING = /static|stand|calib|neutral|\bcal\b/i;
const KEYS_BY_KIND: Record<string, string> = {
  "model": "model",
  "weights": "weights",
  "marker set": "markers",
  "scale setup": "scaling",
};

export function isLab(draft: Draft): boolean {
  return draft.get("kind") === "lab";
}

export function trialsKey(draft: Draft): string {
  return isLab(draft) ? "trials" : "trial";
}

/** A trial is a recording's id, or in a lab job may be its `markers` with its `loads`. */
export function trialsOf(draft: Draft): { markers: unknown; loads?: unknown }[] {
  const given = draft.get(trialsKey(draft));
  const trials = typeof given === "string" ? [given] : asList(given);
  return trials.map((
    trial,
  ) => (typeof trial === "string" ? { markers: trial } : { markers: "", ...asMapping(trial) }));
}

export function setTrials(draft: Draft, trials: ReturnType<typeof trialsOf>): void {
  const plain = trials.map((
    trial,
  ) => (Object.values(trial).filter(Boolean).length > 1 ? trial : trial.markers));
  draft.set([trialsKey(draft)], plain.length ? plain : undefined);
}

/** Leaves the model and the settings. A Scale setup has its subject's mass and factors, so it goes too. */
export function clearSubject(draft: Draft): void {
  for (const key of ["subject", "scaling", trialsKey(draft)]) draft.set([key], undefined);
}

/** Puts each new upload where its kind and its name say that it belongs. Gives those that have no place. */
export function placeFiles(draft: Draft, added: Upload[], known: Upload[]): Upload[] {
  const trials = trialsOf(draft);
  const left = [];
  let hasStatic = false; // a new one takes the place of an earlier subject's
  for (const file of added.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))) {
    const key = KEYS_BY_KIND[file.kind];
    if (key && (isLab(draft) || ["model", "weights"].includes(key))) {
      draft.set([key], file.id);
    } else if (file.kind !== "trial") {
      left.push(file);
    } else if (isLab(draft) && STANDING.test(file.name) && !hasStatic) {
      draft.set(["subject", "static"], file.id);
      hasStatic = true;
    } else if (
      !trials.some(({ markers }) => markers === file.id) && draft.get("subject", "static") !== file.id
    ) {
      trials.push({ markers: file.id });
    }
  }
  for (const trial of isLab(draft) ? trials.filter(({ loads }) => !loads) : []) {
    trial.loads = loadsFor(nameOf([...added, ...known], trial.markers), left, trials.length === 1);
  }
  setTrials(draft, trials);
  const used = trials.flatMap(({ loads }) => loads);
  return left.filter(({ id }) => !used.includes(id));
}

/** Those named after the recording, as `walk1_grf.mot` is after `walk1.trc`, but not `walk10_grf.mot`. */
function loadsFor(recording: string, files: Upload[], isTheOnlyTrial: boolean): unknown {
  const words = (name: string) =>
    `_${withoutExtension(name).toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_")}_`;
  const forces = files.filter(({ kind }) => ["loads", "table"].includes(kind));
  const own = forces.filter(({ name }) => isTheOnlyTrial || words(name).includes(words(recording)));
  const setups = own.filter(isSetup);
  const tables = own.filter((file) => !isSetup(file));
  if (tables.length !== 1 || setups.length > 1) return undefined; // the user has to say which
  return setups.length ? [setups[0].id, tables[0].id] : tables[0].id;
}

/** An ExternalLoads file, which needs its table beside it. */
export function isSetup({ name, kind }: Upload): boolean {
  return kind === "loads" && /\.xml$/i.test(name);
}

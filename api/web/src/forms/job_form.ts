/** What the forms of all kinds of job share: the preview as it is typed, uploads, and submitting. */

import { useState } from "preact/hooks";
import { post, Refusal } from "../api/client.ts";
import { useAnswer } from "../api/loading.ts";
import type { FieldError, Preview, Summary } from "../api/types.ts";
import { go } from "../pages/address.ts";
import type { Draft } from "./draft.ts";
import { focusError } from "./Editor.tsx";
import { atItsRemedy } from "./flags.ts";
import { type Uploads, useUploads } from "./uploads.ts";

const TYPING_PAUSE = 0.35; // s

export interface JobForm {
  /** It may be of the document as it was a moment ago. */
  preview: Preview | undefined;
  errors: FieldError[];
  uploads: Uploads;
  isBusy: boolean;
  submit: () => void;
}

interface Options {
  /** The fields that the server's messages may name as a remedy, each with its place in this document. */
  places: Record<string, string>;
  /** What the page itself finds wrong. */
  own?: FieldError[];
  /** A form that has only been opened is not yet told what it lacks. */
  isBlank?: boolean;
}

export function useJobForm(draft: Draft, { places, own = [], isBlank = false }: Options): JobForm {
  const uploads = useUploads();
  const [refused, setRefused] = useState<{ text: string; errors: FieldError[] }>();
  const [isSubmitting, setSubmitting] = useState(false);
  const preview = (signal?: AbortSignal) => post<Preview>("v1/previews", draft.data, signal);
  const asked = useAnswer(JSON.stringify(draft.data), preview, TYPING_PAUSE);

  // The page's own words for a field go before the server's.
  function all(servers: FieldError[]): FieldError[] {
    const pages = [...uploads.errors, ...own];
    const placed = servers.map((error) => atItsRemedy(error, places));
    return [...pages, ...placed.filter(({ field }) => !pages.some((error) => error.field === field))];
  }

  async function refusals(): Promise<FieldError[]> {
    if (own.length || uploads.errors.length) return (await preview()).errors;
    try {
      go(`job/${(await post<Summary>("v1/jobs", draft.data)).id}`);
      return [];
    } catch (error) {
      // A refusal stops at the first faults, and a preview goes on to the rest.
      const found = error instanceof Refusal && error.status === 422 ? (await preview()).errors : [];
      return found.length ? found : errorsOf(error);
    }
  }

  async function submit() {
    if (isSubmitting || uploads.isBusy) return;
    const form = document.querySelector<HTMLElement>("form.editor")!;
    if (draft.syntaxError) return form.querySelector("textarea")?.focus();
    const { text } = draft;
    setSubmitting(true);
    const errors = await refusals().catch(errorsOf);
    setSubmitting(false);
    setRefused({ text, errors });
    const [first] = all(errors);
    if (first) setTimeout(() => focusError(form, first)); // once a folded field is there
  }

  const wasRefused = refused?.text === draft.text;
  const found = wasRefused ? refused.errors : asked.error ? errorsOf(asked.error) : asked.value?.errors ?? [];
  return {
    preview: asked.value,
    errors: isBlank && !wasRefused ? uploads.errors : all(found),
    uploads,
    isBusy: isSubmitting || uploads.isBusy,
    submit,
  };
}

export function errorsOf(error: unknown): FieldError[] {
  return error instanceof Refusal ? error.errors : [{ field: "", message: (error as Error).message }];
}

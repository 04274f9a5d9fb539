/** What every field of a form needs: the draft, and what is wrong with it. */

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { FieldError } from "../api/types.ts";
import type { Draft } from "./draft.ts";
import { fieldName, isWithin, type Path } from "./paths.ts";

export interface Form {
  draft: Draft;
  errors: FieldError[];
}

export const FormContext = createContext<Form | undefined>(undefined);

export function useForm(): Form {
  return useContext(FormContext)!;
}

/** Those at a place, or below it. */
export function useErrorsWithin(path: Path): FieldError[] {
  return useForm().errors.filter(({ field }) => isWithin(field, fieldName(path)));
}

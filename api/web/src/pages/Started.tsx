import type { ComponentType } from "preact";
import { useAnswer } from "../api/loading.ts";
import type { Examples } from "../api/types.ts";
import { type Draft, useDraft } from "../forms/draft.ts";
import { keptDraft } from "../forms/keeping.ts";
import { Awaited } from "./Heading.tsx";
import { copyStart, exampleStart, type Start } from "./starts.ts";

export interface FormProps {
  draft: Draft;
  note?: string;
}

interface Props {
  /** As in `optimise/example/gait` or `optimise/copy/ID`. Any other begins with the `blank`. */
  address: string;
  examples?: keyof Examples;
  blank: string;
  form: ComponentType<FormProps>;
}

/** A form, once the text that it begins with has come. Each address has a draft of its own. */
export function Started({ address, examples, blank, form }: Props) {
  const [, source, id] = address.split("/");
  const { value, error } = useAnswer<Start>(address, () => {
    if (source === "copy") return copyStart(id);
    return source === "example" && examples ? exampleStart(examples, id) : Promise.resolve({ text: blank });
  });
  // A draft outlasts the job that it was copied from.
  const start = value ?? (error && keptDraft(address) ? { text: blank } : undefined);
  return start ? <Drafted address={address} start={start} form={form} /> : <Awaited error={error} />;
}

function Drafted({ address, start, form: Form }: Pick<Props, "address" | "form"> & { start: Start }) {
  return <Form draft={useDraft(address, start.text)} note={start.note} />;
}

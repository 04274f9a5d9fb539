/** The frame of a form: its fields, its YAML, and the list of what is wrong. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { FieldError } from "../api/types.ts";
import { Fold } from "../common/Fold.tsx";
import { Prose } from "../common/Prose.tsx";
import { save } from "../common/saving.ts";
import type { Draft } from "./draft.ts";
import { FileButton } from "./parts.tsx";
import { type Form, FormContext } from "./form.ts";
import { isWithin } from "./paths.ts";

const LARGEST_DOCUMENT = 2e6;
const MOST_ROWS = 30;

interface Props extends Form {
  /** What the saved file is called. */
  name: string;
  onSubmit?: () => void;
  children: ComponentChildren;
  /** The buttons that end the form. */
  footer?: ComponentChildren;
}

export function Editor({ draft, errors, name, onSubmit, children, footer }: Props) {
  const form = useRef<HTMLFormElement>(null);

  function submitted(event: Event) {
    event.preventDefault();
    onSubmit?.();
  }

  return (
    <FormContext.Provider value={{ draft, errors }}>
      <form ref={form} class="editor" onSubmit={submitted} noValidate>
        {!draft.isKept && (
          <p class="warning">The browser's storage is full, so a reload would lose this. Save the file.</p>
        )}
        {draft.isResumed && (
          <p class="warning">
            This has the changes that you made here earlier.{" "}
            <button type="button" class="link" onClick={() => mayReplace(draft) && draft.reset()}>
              Go back to the original
            </button>
          </p>
        )}
        <fieldset disabled={Boolean(draft.syntaxError)}>{children}</fieldset>
        <Fold title="As YAML" open={Boolean(draft.syntaxError)}>
          <YamlText draft={draft} />
        </Fold>
        <ErrorList errors={errors} form={form} />
        <div class="footer">
          {footer}
          <span class="spacer" />
          <FileButtons draft={draft} name={name} />
        </div>
      </form>
    </FormContext.Provider>
  );
}

function YamlText({ draft }: { draft: Draft }) {
  return (
    <>
      <p class="note">Every key of the manual can be written here. The fields above follow it.</p>
      <textarea
        aria-label="YAML"
        aria-invalid={Boolean(draft.syntaxError)}
        aria-describedby="yaml-error"
        spellcheck={false}
        autocapitalize="off"
        wrap="off"
        rows={Math.min(MOST_ROWS, draft.text.split("\n").length + 1)}
        value={draft.text}
        onInput={(event) => draft.write(event.currentTarget.value)}
      />
      <p class="error" id="yaml-error">
        <Prose text={draft.syntaxError} />
      </p>
    </>
  );
}

function mayReplace(draft: Draft): boolean {
  return !draft.isEdited || confirm("This replaces what you have written here. Go on?");
}

function FileButtons({ draft, name }: { draft: Draft; name: string }) {
  async function open([file]: File[]) {
    if (file.size > LARGEST_DOCUMENT) return alert(`${file.name} is larger than the limit of 2 MB.`);
    if (mayReplace(draft)) draft.write(await file.text());
  }

  return (
    <>
      <button type="button" onClick={() => save(new Blob([draft.text]), `${name}.yaml`)}>Save file</button>
      <FileButton label="Open file…" accept=".yaml,.yml,.json" onFiles={open} />
      <button type="button" disabled={!draft.isEdited} onClick={() => mayReplace(draft) && draft.reset()}>
        Start over
      </button>
    </>
  );
}

/** The innermost field or item that holds an error's place. */
function fieldOf(form: HTMLElement, { field }: FieldError): HTMLElement | undefined {
  const fields = [...form.querySelectorAll<HTMLElement>("[data-path]")];
  return fields.findLast(({ dataset }) => isWithin(field, dataset.path!));
}

/** Each error under its field's label. One that has no field goes by its key in the YAML. */
function ErrorList({ errors, form }: { errors: FieldError[]; form: { current: HTMLElement | null } }) {
  const [labels, setLabels] = useState<string[]>([]);
  useLayoutEffect(() => {
    setLabels(errors.map((error) => {
      const field = form.current && fieldOf(form.current, error);
      const item = field?.parentElement?.closest<HTMLElement>(".item");
      if (!field) return error.field && `${error.field}, in the YAML`;
      const keyBelow = field.matches(".item") ? error.field.slice(field.dataset.path!.length + 1) : "";
      return [item?.dataset.label, field.dataset.label, keyBelow].filter(Boolean).join(", ");
    }));
  }, [JSON.stringify(errors)]);

  return (
    <ul class="errors" aria-live="polite">
      {errors.map((error, place) => (
        <li key={place}>
          {labels[place] && (
            <button
              type="button"
              class="link"
              onClick={() => focusError(form.current!, error)}
            >
              {labels[place]}:
            </button>
          )} <Prose text={error.message} />
        </li>
      ))}
    </ul>
  );
}

export function focusError(form: HTMLElement, error: FieldError): void {
  const control = fieldOf(form, error)?.querySelector<HTMLElement>("input, select, button");
  if (control) return control.focus();
  form.querySelector<HTMLDetailsElement>(":scope > details")!.open = true;
  setTimeout(() => form.querySelector("textarea")?.focus(), 50); // once the fold has its content
}

/** What a form has around its fields: sections, the items of a list, and the buttons that add to it. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Errors } from "./fields.tsx";
import { useForm } from "./form.ts";
import { fieldName, type Path } from "./paths.ts";

interface ItemProps {
  path: Path;
  title: string;
  onRemove?: () => void;
  children?: ComponentChildren;
}

/** One item of a list, such as a term or a support. It shows the errors of the item as a whole. */
export function Item({ path, title, onRemove, children }: ItemProps) {
  const { draft, errors } = useForm();
  const remove = onRemove ?? (() => draft.set(path, undefined));
  return (
    <div class="item" role="group" aria-label={title} data-path={fieldName(path)} data-label={title}>
      <div class="item-title">
        <b>{title}</b>
        <button type="button" class="link" aria-label={`Remove ${title}`} onClick={remove}>Remove</button>
      </div>
      <Errors errors={errors.filter(({ field }) => field === fieldName(path))} />
      <div class="fields">{children}</div>
    </div>
  );
}

interface AdderProps {
  label: string;
  options: [value: string, label: string][];
  onAdd: (value: string) => void;
}

/** Choosing adds nothing until its button is pressed, so the arrow keys can go through the list. */
export function Adder({ label, options, onAdd }: AdderProps) {
  const [wanted, setWanted] = useState<string>();
  const chosen = options.find(([value]) => value === wanted) ?? options[0];
  return chosen && (
    <div class="with-buttons adder">
      <select aria-label={label} value={chosen[0]} onChange={(event) => setWanted(event.currentTarget.value)}>
        {options.map(([value, text]) => <option key={value} value={value}>{text}</option>)}
      </select>
      <button type="button" onClick={() => onAdd(chosen[0])}>{label}</button>
    </div>
  );
}

interface FileButtonProps {
  label: string;
  accept: string;
  isMultiple?: boolean;
  onFiles: (files: File[]) => void;
}

export function FileButton({ label, accept, isMultiple, onFiles }: FileButtonProps) {
  function chosen(input: HTMLInputElement) {
    const files = [...input.files!];
    input.value = ""; // so that the same file, once mended, can be chosen again
    if (files.length) onFiles(files);
  }
  return (
    <label class="button">
      {label}
      <input type="file" accept={accept} multiple={isMultiple} onChange={(e) => chosen(e.currentTarget)} />
    </label>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="section">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

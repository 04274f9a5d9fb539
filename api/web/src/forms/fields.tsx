/** The fields of a form. Each shows and changes one place of the draft, and has its errors beside it. */

import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { FieldError } from "../api/types.ts";
import { Prose } from "../common/Prose.tsx";
import { useErrorsWithin, useForm } from "./form.ts";
import { asList, fieldName, isMapping, type Path } from "./paths.ts";
import { asText, type Control, numberIn, TypedInput } from "./typing.tsx";

export interface FieldProps {
  path: Path;
  label: string;
  hint?: ComponentChildren;
  unit?: string;
  placeholder?: string;
  isWide?: boolean;
}

export function Field(props: FieldProps & { children: (control: Control) => ComponentChildren }) {
  const { path, label, hint, unit, isWide } = props;
  const errors = useErrorsWithin(path);
  const id = useId();
  return (
    <div class={isWide ? "field wide" : "field"} data-path={fieldName(path)} data-label={label}>
      <label for={id}>{unit ? `${label} (${unit})` : label}</label>
      {props.children({ id, "aria-invalid": errors.length > 0, "aria-describedby": `${id}-about` })}
      <div id={`${id}-about`}>
        <Errors errors={errors} />
        {hint && <p class="note">{hint}</p>}
      </div>
    </div>
  );
}

export function Errors({ errors }: { errors: FieldError[] }) {
  const messages = [...new Set(errors.map(({ message }) => message))];
  return (
    <>
      {messages.map((message) => (
        <p class="error" key={message}>
          <Prose text={message} />
        </p>
      ))}
    </>
  );
}

export function TextField(props: FieldProps) {
  const { draft } = useForm();
  return (
    <Field {...props}>
      {(control) => (
        <TypedInput
          {...control}
          placeholder={props.placeholder}
          value={draft.get(...props.path)}
          shown={asText}
          read={(text) => text || undefined}
          onChange={(value) => draft.set(props.path, value)}
        />
      )}
    </Field>
  );
}

interface NumberProps extends FieldProps {
  /** The field shows the document's value times this. */
  factor?: number;
  /** Emptying it keeps the key, and with it the field. */
  isRequired?: boolean;
}

/** Of a searched number it shows the mean. */
export function NumberField({ factor = 1, isRequired, ...props }: NumberProps) {
  const { draft } = useForm();
  const isSearched = isMapping(draft.get(...props.path)) && draft.get(...props.path, "spread") !== undefined;
  const path = isSearched ? [...props.path, "mean"] : props.path;
  return (
    <Field {...props} hint={isSearched ? "The search varies it around this." : props.hint}>
      {(control) => (
        <TypedInput
          {...control}
          placeholder={props.placeholder}
          value={draft.get(...path)}
          shown={(value) => asText(value, factor)}
          read={(text) => numberIn(text, factor)}
          onChange={(value) => draft.set(path, value ?? (isRequired || isSearched ? null : undefined))}
        />
      )}
    </Field>
  );
}

/** A few numbers side by side, such as x, y and z. If all are empty, the key is left out. */
export function NumbersField({ parts, ...props }: FieldProps & { parts: string[] }) {
  const { draft } = useForm();
  const values = asList(draft.get(...props.path));

  function change(place: number, value: unknown) {
    const changed = parts.map((_, k) => (k === place ? value : values[k]) ?? null);
    draft.set(props.path, changed.every((each) => each === null) ? undefined : changed);
  }

  return (
    <Field isWide {...props}>
      {(control) => (
        <div class="numbers">
          {parts.map((part, place) => (
            <label key={part}>
              <span>{part}</span>
              <TypedInput
                {...control}
                id={place ? undefined : control.id}
                aria-label={`${props.label}, ${part}`}
                value={values[place] ?? undefined}
                shown={asText}
                read={numberIn}
                onChange={(value) => change(place, value)}
              />
            </label>
          ))}
        </div>
      )}
    </Field>
  );
}

/** Each is a value, and what the list calls it. `undefined` leaves the key out. */
export type Option = [value: unknown, label: string];

export function named(names: string[]): Option[] {
  return names.map((name) => [name, name]);
}

interface SelectProps extends FieldProps {
  options: Option[];
  /** It takes the place of just setting the value. */
  onChoose?: (value: unknown) => void;
  children?: ComponentChildren;
}

/** A value that is none of the `options` is shown as it is, and never silently replaced. */
export function SelectField({ options, onChoose, children, ...props }: SelectProps) {
  const { draft } = useForm();
  const value = draft.get(...props.path);
  const isListed = options.some(([each]) => each === value);
  const ownLabel = value === undefined
    ? "Choose…"
    : value instanceof Object
    ? "As in the YAML"
    : String(value);
  const all: Option[] = isListed ? options : [[value, ownLabel], ...options];
  const choose = onChoose ?? ((chosen: unknown) => draft.set(props.path, chosen));
  return (
    <Field {...props}>
      {(control) => (
        <div class="with-buttons">
          <select
            {...control}
            value={asText(value)}
            onChange={(event) => choose(all[event.currentTarget.selectedIndex][0])}
          >
            {all.map(([each, label]) => <option key={asText(each)} value={asText(each)}>{label}</option>)}
          </select>
          {children}
        </div>
      )}
    </Field>
  );
}

interface CheckProps extends FieldProps {
  /** What it is while the key is left out. */
  usual?: boolean;
  /** What is written for off and for on. */
  values?: [unknown, unknown];
}

export function CheckField({ usual = false, values: [off, on] = [false, true], ...props }: CheckProps) {
  const { draft } = useForm();
  const value = draft.get(...props.path);
  const isTicked = value === undefined ? usual : value !== off;
  const change = (wanted: boolean) => draft.set(props.path, wanted === usual ? undefined : wanted ? on : off);
  return (
    <Field {...props}>
      {(control) => (
        <input
          {...control}
          type="checkbox"
          checked={isTicked}
          onChange={(e) => change(e.currentTarget.checked)}
        />
      )}
    </Field>
  );
}

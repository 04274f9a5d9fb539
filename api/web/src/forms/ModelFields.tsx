/** Choosing a model or another file: one that the server has, or a new upload. */

import { useEffect } from "preact/hooks";
import { useRoute } from "../api/loading.ts";
import type { ModelOutline, ModelSummary, Page } from "../api/types.ts";
import { CheckField, Field, type FieldProps, type Option, SelectField } from "./fields.tsx";
import { FileButton } from "./parts.tsx";
import { TypedInput } from "./typing.tsx";
import { LABELS } from "./flags.ts";
import { useForm } from "./form.ts";
import { asList, fieldName } from "./paths.ts";
import { optionsOf, type Uploads } from "./uploads.ts";

interface UploadProps extends FieldProps {
  uploads: Uploads;
  /** The kinds of upload that it lists, after the `options`. */
  kinds: string[];
  accept: string;
  options?: Option[];
}

export function UploadField({ uploads, kinds, accept, options = [], ...props }: UploadProps) {
  const { draft } = useForm();
  const field = fieldName(props.path);
  const hasFailed = uploads.errors.some((error) => error.field === field);

  useEffect(() => () => uploads.clear(field), [field]); // a failure goes with its field

  function choose(value: unknown) {
    uploads.clear(field);
    draft.set(props.path, value);
  }

  async function send(files: File[]) {
    const [stored] = await uploads.send(field, files);
    if (stored) choose(stored.id);
  }

  return (
    <SelectField
      isWide
      {...props}
      options={[...options, ...optionsOf(uploads.files, ...kinds)]}
      onChoose={choose}
    >
      <FileButton label={`Upload ${props.label.toLowerCase()}…`} accept={accept} onFiles={send} />
      {hasFailed && <button type="button" onClick={() => uploads.clear(field)}>Keep this one</button>}
    </SelectField>
  );
}

interface Props {
  uploads: Uploads;
  outline?: ModelOutline | null;
  /** Whether the job simulates muscles, and so may need them converted. */
  hasMuscles?: boolean;
}

export function ModelFields({ uploads, outline, hasMuscles }: Props) {
  const { draft, errors } = useForm();
  const { value } = useRoute<Page<ModelSummary>>("v1/models?limit=1");
  const builtIn = (value?.items ?? []).filter(({ file }) => !file);
  const unsupported = outline?.unsupported ?? [];
  const isAsked = (key: string) => draft.get(key) !== undefined || errors.some(({ field }) => field === key);
  return (
    <>
      <UploadField
        path={["model"]}
        label="Model"
        hint={hasMuscles && builtIn.find(({ id }) => id === draft.get("model"))?.description}
        uploads={uploads}
        kinds={["model"]}
        accept=".osim,.yaml,.yml,.json"
        options={builtIn.map(({ id }) => [id, id])}
      />
      {(unsupported.length > 0 || isAsked("drop")) && <DropField unsupported={unsupported} />}
      {hasMuscles && (unsupported.length > 0 || isAsked("as_millard")) && (
        <CheckField isWide path={["as_millard"]} label={LABELS.as_millard} />
      )}
    </>
  );
}

function DropField({ unsupported }: { unsupported: string[] }) {
  const { draft } = useForm();
  const hint = "The names or types of components to go on without, with commas between them.";
  const cannot = unsupported.length ? ` Maegeri cannot compute ${unsupported.join(", ")}.` : "";

  function namesIn(text: string): string[] | undefined {
    const names = text.split(/[,\s]+/).filter(Boolean);
    return names.length ? names : undefined;
  }

  return (
    <Field isWide path={["drop"]} label={LABELS.drop} hint={hint + cannot}>
      {(control) => (
        <TypedInput
          {...control}
          value={draft.get("drop")}
          shown={(value) => (typeof value === "string" ? value : asList(value).join(", "))}
          read={namesIn}
          onChange={(value) => draft.set(["drop"], value)}
        />
      )}
    </Field>
  );
}

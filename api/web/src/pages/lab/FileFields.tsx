/** A subject's files: dropping them in, and what each one is. */

import { useState } from "preact/hooks";
import type { Upload } from "../../api/types.ts";
import { Errors } from "../../forms/fields.tsx";
import { FileButton, Item, Section } from "../../forms/parts.tsx";
import { useForm } from "../../forms/form.ts";
import { UploadField } from "../../forms/ModelFields.tsx";
import { asList } from "../../forms/paths.ts";
import { nameOf, optionsOf, type Uploads } from "../../forms/uploads.ts";
import { clearSubject, isLab, isSetup, placeFiles, setTrials, trialsKey, trialsOf } from "./trials.ts";

const RECORDINGS = ".c3d,.trc,.csv";
const ANY_FILE = `${RECORDINGS},.osim,.xml,.mot,.sto,.yaml,.yml,.json,.tsv,.txt`;

export function FileFields({ uploads }: { uploads: Uploads }) {
  const { draft, errors } = useForm();
  const [unplaced, setUnplaced] = useState<Upload[]>([]);
  const [replaced, setReplaced] = useState<unknown>();
  const key = trialsKey(draft);
  const trials = trialsOf(draft);

  async function add(files: File[]) {
    const added = await uploads.send(key, files);
    const earlier = draft.get("subject", "static");
    setUnplaced(placeFiles(draft, added, uploads.files));
    setReplaced(earlier === draft.get("subject", "static") ? undefined : earlier);
  }

  function dropped(event: DragEvent) {
    event.preventDefault();
    add([...event.dataTransfer!.files]);
  }

  return (
    <Section title="Recordings">
      <div
        class="drop"
        data-path={key}
        data-label="Recordings"
        onDragOver={(e) => e.preventDefault()}
        onDrop={dropped}
      >
        <p>
          {uploads.isBusy
            ? "Uploading…"
            : "Drop a subject's files here: C3D or TRC recordings, forces and a model."}
        </p>
        <FileButton label="Choose files…" accept={ANY_FILE} isMultiple onFiles={add} />{" "}
        {(trials.length > 0 || draft.get("subject") !== undefined) && (
          <button
            type="button"
            onClick={() => {
              clearSubject(draft);
              setReplaced(undefined);
            }}
          >
            Next subject
          </button>
        )}
        <Errors errors={errors.filter(({ field }) => field === key)} />
        {uploads.errors.some(({ field }) => field === key) && (
          <button
            type="button"
            onClick={() => uploads.clear(key)}
          >
            Go on without
          </button>
        )}
      </div>
      {replaced !== undefined && (
        <p class="warning">
          The new static trial takes the place of{" "}
          {nameOf(uploads.files, replaced)}. If this is another subject, check the mass and remove the earlier
          trials.
        </p>
      )}
      {unplaced.length > 0 && (
        <p class="warning">
          These were uploaded, but no trial uses them: {unplaced.map(({ name }) => name).join(", ")}.
        </p>
      )}
      {isLab(draft) && (
        <div class="fields">
          <UploadField
            path={["subject", "static"]}
            label="Static trial"
            uploads={uploads}
            kinds={["trial"]}
            accept={RECORDINGS}
            options={[[undefined, "None: the model is scaled already"]]}
          />
        </div>
      )}
      {trials.map(({ markers }, place) => (
        <Item
          key={place}
          path={[key, place]}
          title={nameOf(uploads.files, markers)}
          onRemove={() => setTrials(draft, trials.toSpliced(place, 1))}
        >
          {isLab(draft) && <Forces place={place} files={uploads.files} />}
        </Item>
      ))}
    </Section>
  );
}

/** Where a trial's ground forces come from. */
function Forces({ place, files }: { place: number; files: Upload[] }) {
  const { draft } = useForm();
  const trials = trialsOf(draft);
  const { loads } = trials[place];
  const [setup, table] = asList(loads).length ? asList(loads).map(String) : ["", String(loads ?? "")];

  function change(setup: string, table: string) {
    const chosen = table && setup ? [setup, table] : table || undefined;
    setTrials(draft, trials.with(place, { ...trials[place], loads: chosen }));
  }

  const listed = (some: Upload[]) =>
    optionsOf(some, "loads", "table").map(([id, name]) => <option key={id} value={String(id)}>{name}
    </option>);
  return (
    <>
      <label class="field half">
        <span>Ground forces</span>
        <select value={table} onChange={(event) => change(setup, event.currentTarget.value)}>
          <option value="">The recording's own plates</option>
          {listed(files.filter((file) => !isSetup(file)))}
        </select>
      </label>
      {table && (
        <label class="field half">
          <span>ExternalLoads file</span>
          <select value={setup} onChange={(event) => change(event.currentTarget.value, table)}>
            <option value="">None: find each foot by itself</option>
            {listed(files.filter(isSetup))}
          </select>
        </label>
      )}
    </>
  );
}

/** The uploads: models, recordings and the rest. */

import { call, post, storedKey, upload } from "../../api/client.ts";
import { type Action, useAction, useRoute } from "../../api/loading.ts";
import type { ModelSummary, Page, Upload } from "../../api/types.ts";
import { Failure } from "../../common/Prose.tsx";
import { capitalised, when, whole } from "../../common/words.ts";
import { newDraft } from "../../forms/draft.ts";
import { FileButton } from "../../forms/parts.tsx";
import { mayChange, useAccount } from "../account.ts";
import { go } from "../address.ts";
import { Awaited } from "../Heading.tsx";
import { searchWith } from "../optimise/OptimisePage.tsx";
import { useListing } from "./listing.tsx";

/** Without a `kind` it lists all. */
export function Files({ kind }: { kind?: "model" | "trial" }) {
  const { items, error, refresh, search, searchField, pager } = useListing<Upload>(
    `v1/files${kind ? `?kind=${kind}` : ""}`,
  );
  const action = useAction();

  async function send(files: File[]) {
    const failures = [];
    for (const file of files) {
      failures.push(await upload(file.name, file).then(refresh, ({ message }) => `${file.name}: ${message}`));
    }
    if (failures.some(Boolean)) throw new Error(failures.filter(Boolean).join("\n"));
  }

  return (
    <>
      <div class="buttons tools" aria-busy={action.isBusy}>
        {searchField}
        <FileButton label="Upload…" accept="" isMultiple onFiles={(files) => action.run(() => send(files))} />
      </div>
      <Failure error={action.error} />
      {!items && <Awaited error={error} />}
      {items?.length === 0 && (
        <p class="empty">{search ? "No upload has those words." : "Nothing has been uploaded yet."}</p>
      )}
      <ul class="rows">
        {items?.map((file) => <FileRow key={file.id} file={file} action={action} onChanged={refresh} />)}
      </ul>
      {pager}
      {kind === "model" && <BuiltIn search={search} />}
    </>
  );
}

function FileRow({ file, action, onChanged }: { file: Upload; action: Action; onChanged: () => void }) {
  const isOwn = mayChange(useAccount(), file);
  const route = `v1/files/${file.id}`;
  const sharing = file.shared ? "Unshare" : "Share";
  const button = (label: string, work: () => Promise<unknown>) => (
    <button
      type="button"
      aria-label={`${label} ${file.name}`}
      onClick={() => action.run(() => work().then(onChanged))}
    >
      {label}
    </button>
  );

  async function remove() {
    if (confirm(`Delete ${file.name}? Jobs keep what they need of it.`)) {
      await call(route, { method: "DELETE" });
    }
  }

  const facts = [
    capitalised(file.kind),
    `${whole(file.size / 1000)} kB`,
    when(file.created),
    file.owner,
    file.shared && "shared",
  ];
  return (
    <li>
      <div class="name">
        <b>{file.name}</b>
        <p class="note">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <div class="buttons">
        {file.kind === "model" && <Optimise model={file.id} name={file.name} />}
        {isOwn && storedKey() && button(sharing, () => post(`${route}/${sharing.toLowerCase()}`))}
        {isOwn && button("Delete", remove)}
      </div>
    </li>
  );
}

function Optimise({ model, name }: { model: string; name: string }) {
  const begin = () => go(newDraft("optimise", searchWith(model)));
  return <button type="button" aria-label={`Optimise with ${name}`} onClick={begin}>Optimise</button>;
}

function BuiltIn({ search }: { search: string }) {
  const { value } = useRoute<Page<ModelSummary>>("v1/models?limit=1");
  const words = search.toLowerCase().split(/\s+/);
  const models = (value?.items ?? []).filter(({ id, description, file }) =>
    !file && words.every((word) => `${id} ${description}`.toLowerCase().includes(word))
  );
  return (
    <>
      {models.length > 0 && <h2>Built in</h2>}
      <ul class="rows">
        {models.map(({ id, description, muscles }) => (
          <li key={id}>
            <div class="name">
              <b>{id}</b>
              <p class="note">{description}</p>
            </div>
            <div class="buttons">
              {muscles.length
                ? <Optimise model={id} name={id} />
                : <a class="button" href="#/posture">Pose</a>}
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}

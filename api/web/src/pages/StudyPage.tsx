/** Setting up a study: one search, varied over conditions and seeds. */

import { call } from "../api/client.ts";
import { useAction, useRoute } from "../api/loading.ts";
import type { Examples, JobDetails, ModelOutline, Page, Summary } from "../api/types.ts";
import { Failure } from "../common/Prose.tsx";
import { when, whole } from "../common/words.ts";
import { newDraft } from "../forms/draft.ts";
import { Editor } from "../forms/Editor.tsx";
import { CheckField, Field, type FieldProps, TextField } from "../forms/fields.tsx";
import { Adder, Item, Section } from "../forms/parts.tsx";
import { asText, numberIn, TypedInput } from "../forms/typing.tsx";
import { useForm } from "../forms/form.ts";
import { useJobForm } from "../forms/job_form.ts";
import { asList, asMapping, type Mapping, type Path, valueAt } from "../forms/paths.ts";
import { StopFields } from "../forms/StopFields.tsx";
import { missingWarmStart, WarmStartField } from "../forms/WarmStartField.tsx";
import { Viewport } from "../viewer/Viewport.tsx";
import { go } from "./address.ts";
import { Drafts, Gallery } from "./Gallery.tsx";
import { Awaited, Heading } from "./Heading.tsx";
import { kindOf, termsIn } from "./optimise/terms.ts";
import { type FormProps, Started } from "./Started.tsx";
import { editable } from "./starts.ts";

const WARM_START = ["set", "warm_start"];

/** A number of the job that a study can vary. */
interface Variable {
  path: string;
  title: string;
  value: number;
}

export function studyOf(job: Mapping): Mapping {
  return { kind: "study", name: `Study of ${job.name ?? "a search"}`.slice(0, 200), seeds: [1, 2, 3], job };
}

export function StudyPage({ address }: { address: string }) {
  if (!address.includes("/")) return <Beginnings />;
  return <Started address={address} examples="studies" blank="kind: study" form={StudyForm} />;
}

function Beginnings() {
  const examples = useRoute<Examples>("v1/examples");
  const jobs = useRoute<Page<Summary>>("v1/jobs?search=search&limit=200");
  const action = useAction();
  const searches = (jobs.value?.items ?? []).filter(({ kind }) => kind === "search");
  const vary = (id: string) =>
    action.run(async () =>
      go(newDraft("study", studyOf(await editable(await call<JobDetails>(`v1/jobs/${id}`)))))
    );
  const tradeOffs = examples.value?.items.filter(({ text }) => /^objectives:/m.test(text));
  return (
    <>
      <Heading
        title="Studies and trade-offs"
        about="Vary a search over conditions and seeds, or weigh objectives against each other."
      />
      <Drafts page="study" />
      <h2>Vary a search of your own</h2>
      <Adder
        label="Make a study of it"
        options={searches.map(({ id, name, created }) => [id, `${name} · ${when(created)}`])}
        onAdd={vary}
      />
      <Failure error={action.error} />
      <p class="note">
        The form of <a href="#/optimise">any search</a> also leads to a study, or to a trade-off.
      </p>
      <h2>Example studies</h2>
      {examples.value
        ? <Gallery page="study" examples={examples.value.studies} />
        : <Awaited error={examples.error} />}
      <h2>An example trade-off</h2>
      <Gallery page="optimise" examples={tradeOffs ?? []} />
    </>
  );
}

function StudyForm({ draft }: FormProps) {
  const own = missingWarmStart(draft.data, WARM_START);
  const { preview, errors, isBusy, submit } = useJobForm(draft, { places: {}, own });
  const name = String(draft.get("name") ?? "Study");
  const changed = Object.keys(asMapping(draft.get("set"))).filter((key) => key !== "warm_start");
  const conditions = Object.entries(draft.get("conditions") ?? {});
  const lists = [
    conditions,
    asList(draft.get("seeds")),
    ...Object.values(asMapping(draft.get("vary"))).map(asList),
  ];
  const rows = lists.reduce((count, { length }) => count * (length || 1), 1);
  const footer = (
    <button type="submit" class="primary" aria-busy={isBusy}>
      Start {whole(rows)} {rows === 1 ? "search" : "searches"}
    </button>
  );
  return (
    <>
      <Heading
        title="Set up a study"
        about={`It varies the search “${draft.get("job", "name") ?? "Untitled"}”.`}
      />
      <div class="beside">
        <section class="movement" aria-label="The model at the start">
          <Viewport scenes={preview?.scene ? [preview.scene] : []} name={name} />
        </section>
        <Editor draft={draft} errors={errors} name={name} onSubmit={submit} footer={footer}>
          <div class="fields">
            <TextField isWide path={["name"]} label="Name" />
          </div>
          <VariedFields outline={preview?.model} />
          {conditions.length > 0 && (
            <Section title="Named conditions">
              <p>{conditions.map(([key, condition]) => asMapping(condition).name ?? key).join(" · ")}</p>
              <p class="note">What each one changes is written in the YAML.</p>
            </Section>
          )}
          <Section title="Each condition">
            <div class="fields">
              <ListField path={["seeds"]} label="Seeds" hint="Several seeds tell an effect from chance." />
              <WarmStartField path={WARM_START} />
              <CheckField
                isWide
                path={["chain"]}
                label="Start each from its nearest finished neighbour"
              />
            </div>
            {!changed.some((key) => key.startsWith("stop")) && <StopFields path={["job", "stop"]} />}
            {changed.length > 0 && <p class="note">The YAML also sets these in each: {changed.join(", ")}.
            </p>}
          </Section>
        </Editor>
      </div>
    </>
  );
}

function VariedFields({ outline }: { outline: ModelOutline | null | undefined }) {
  const { draft } = useForm();
  const variables = variablesOf(asMapping(draft.get("job")), outline);
  const varied = Object.keys(asMapping(draft.get("vary")));
  const others = variables.filter(({ path }) => !varied.includes(path));
  const add = (path: string) => draft.set(["vary", path], [others.find((each) => each.path === path)!.value]);
  return (
    <Section title="What is varied">
      {varied.map((path) => (
        <Item
          key={path}
          path={["vary", path]}
          title={variables.find((each) => each.path === path)?.title ?? path}
        >
          <ListField path={["vary", path]} label="Values" />
        </Item>
      ))}
      <Adder label="Vary this" options={others.map(({ path, title }) => [path, title])} onAdd={add} />
      <p class="note">Every combination is searched.</p>
    </Section>
  );
}

/** Numbers with spaces, semicolons, or commas and spaces between them. So 0,5 is a half, and 1,2,3 are three. */
function ListField(props: FieldProps) {
  const { draft } = useForm();
  const split = (word: string) => (word.split(",").length > 2 ? word.split(",") : [word]);
  const read = (text: string) =>
    text.split(/,?[\s;]+|,$/).flatMap(split).filter(Boolean).map((word) => numberIn(word));
  const list = asList(draft.get(...props.path));
  const values = list.map((value) => asText(value));
  const canBeTyped = list.every((value) =>
    typeof value === "number" || /^[^\s,;]+$/.test(typeof value === "string" ? value : "")
  );
  if (!canBeTyped) return <p class="note field wide">{values.join(" · ")}. Change these in the YAML.</p>;
  return (
    <Field
      isWide
      {...props}
      hint={<>{values.length > 0 && `Read as ${values.join(" · ")}. `}{props.hint}</>}
    >
      {(control) => (
        <TypedInput
          {...control}
          value={draft.get(...props.path)}
          shown={() => values.join(", ")}
          read={read}
          onChange={(list) => draft.set(props.path, list)}
        />
      )}
    </Field>
  );
}

function variablesOf(job: Mapping, outline: ModelOutline | null | undefined): Variable[] {
  const numbersIn = (path: Path, title: string, value: unknown): Variable[] => {
    if (typeof value === "number") return [{ path: path.join("."), title, value }];
    const parts = value instanceof Object ? Object.entries(value) : [];
    const called = (key: string) => (parts.length === 3 && Array.isArray(value) ? "xyz"[Number(key)] : key);
    return parts.flatMap(([key, part]) => numbersIn([...path, key], `${title}, ${called(key)}`, part));
  };
  const ofTerms = termsIn(job).flatMap((path) => {
    const term = valueAt(job, path);
    return numbersIn(path, kindOf(term).title, { ...asMapping(term), weight: asMapping(term).weight ?? 1 });
  });
  const ofMuscles = [...new Set(Object.values(outline?.muscle_pairs ?? {}))].map((muscle) => (
    {
      path: `overrides.muscles.${muscle}.max_force.times`,
      title: `Strength of ${muscle}, as a factor`,
      value: 1,
    }
  ));
  return [...ofTerms, ...numbersIn(["duration"], "Duration", job.duration), ...ofMuscles];
}

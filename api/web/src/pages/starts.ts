/** The text that a form begins with: an example's, or a stored job's. */

import { parse, parseDocument } from "yaml";
import { call, upload } from "../api/client.ts";
import type { Example, Examples, JobDetails, Page, Upload } from "../api/types.ts";
import { asMapping, type Mapping } from "../forms/paths.ts";
import { STYLE, yamlOf } from "../forms/yaml_text.ts";

const LONGEST_NAME = 200;

export interface Start {
  text: string;
  /** What the user should know of it. */
  note?: string;
}

export async function exampleStart(group: keyof Examples, id: string): Promise<Start> {
  const examples = await call<Examples>("v1/examples");
  const example = found(examples[group], id);
  if (group !== "studies") return { text: await withModelUploaded(example), note: example.description };
  const study = parse(example.text);
  const job = found(examples.items, study.job.replace(/^.*\/|\.yaml$/g, ""));
  return { text: yamlOf({ ...study, job: parse(await withModelUploaded(job)) }) };
}

/** A copy is of the job as it was asked, so that its changes to the model can be seen and are made once. */
export async function copyStart(id: string): Promise<Start> {
  const details = await withUsableRequest(await call<JobDetails>(`v1/jobs/${id}`));
  const document = await editable(details);
  const name = `${details.name} (copy)`.slice(0, LONGEST_NAME);
  const note = details.asked || details.kind !== "search"
    ? undefined
    : "This is the job as it is stored, so its changes are already part of its model. A muscle's " +
      "strength counts from that model, and not from the original one.";
  return { text: yamlOf({ ...document, name }), note };
}

/** A job's document with its present stop rules. A model that is written out in it becomes an upload. */
export async function editable(details: JobDetails): Promise<Mapping> {
  const { name, asked, job } = await withUsableRequest(details);
  const document: Mapping = { ...(asked ?? job), ...(job.stop ? { stop: job.stop } : {}) };
  if (!asMapping(document.model).coordinates) return document;
  const model = await upload(
    `Model of ${name.replaceAll("/", " ").slice(0, 100)}.json`,
    new Blob([JSON.stringify(document.model)]),
  );
  return { ...document, model: model.id };
}

/** A search has its own copy of an upload that is gone or is someone else's, but only in its stored form. */
async function withUsableRequest(details: JobDetails): Promise<JobDetails> {
  const named = JSON.stringify(details.asked).match(/file-[0-9a-f]{32}/g) ?? [];
  if (details.kind !== "search" || !named.length) return details;
  const { items } = await call<Page<Upload>>("v1/files?limit=500");
  return named.every((id) => items.some((file) => file.id === id)) ? details : { ...details, asked: null };
}

function found(examples: Example[], id: string): Example {
  const example = examples.find((each) => each.id === id);
  if (!example) throw new Error(`There is no example “${id}”.`);
  return example;
}

async function withModelUploaded({ text, model_text }: Example): Promise<string> {
  if (!model_text) return text;
  const document = parseDocument(text);
  const name = String(document.get("model")).split("/").at(-1)!;
  document.set("model", (await upload(name, new Blob([model_text]))).id);
  return document.toString(STYLE);
}

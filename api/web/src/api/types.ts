/** The server's documents. `make lint` makes openapi.d.ts from its description, so the two cannot differ. */

import type { components } from "./openapi.d.ts";

/** An answer has every key, also those that the description calls optional because they have a default. */
type Filled<T> = T extends object ? { [Key in keyof T]-?: Filled<T[Key]> } : T;
type Answer<Name extends keyof components["schemas"]> = Filled<components["schemas"][Name]>;

export type Account = Answer<"Account">;
export type Alive = Answer<"Alive">;
export type BoneMesh = Answer<"BoneMesh">;
export type Choice = Answer<"Choice">;
export type Choices = Answer<"Choices">;
export type Cluster = Answer<"Cluster">;
export type DrawnPopulation = Answer<"DrawnPopulation">;
export type ErrorAnswer = Answer<"Error">;
export type Example = Answer<"Example">;
export type Examples = Answer<"Examples">;
export type FieldError = Answer<"FieldError">;
export type History = Answer<"History">;
export type JobDetails = Answer<"JobDetails">;
export type Lead = Answer<"Lead">;
export type Matching = Answer<"Matching">;
export type ModelOutline = Answer<"ModelOutline">;
export type ModelSummary = Answer<"ModelSummary">;
export type Posture = Answer<"Posture">;
export type Preview = Answer<"Preview">;
export type Progress = Answer<"Progress">;
export type Prop = Answer<"Prop">;
export type Scene = Answer<"Scene">;
export type SceneMuscle = Answer<"SceneMuscle">;
export type Solid = Answer<"Solid">;
export type Summary = Answer<"Summary">;
export type Table = Answer<"Table">;
export type Upload = Answer<"Upload">;
export type View = Answer<"View">;

export type Page<Item> = Omit<Answer<"Page_Summary_">, "items"> & { items: Item[] };

/** Metres: x is forward, y up and z to the right. */
export type Position = number[];

import { useRoute } from "../api/loading.ts";
import type { FieldError, Page, Summary } from "../api/types.ts";
import { when } from "../common/words.ts";
import { type Option, SelectField } from "./fields.tsx";
import { useForm } from "./form.ts";
import { fieldName, type Mapping, type Path, valueAt } from "./paths.ts";

export function WarmStartField({ path }: { path: Path }) {
  const { draft } = useForm();
  const { value } = useRoute<Page<Summary>>("v1/jobs?limit=500&search=search");
  const earlier = (value?.items ?? []).filter(({ best_objective }) => best_objective !== null);
  const options = earlier.map(({ id, name, created }): Option => [id, `${name} · ${when(created)}`]);
  const hint = draft.get(...path) === undefined
    ? "With none, the search starts from scratch."
    : "This search takes over that one's numbers and signals by name.";
  return (
    <SelectField
      isWide
      path={path}
      label="Start from an earlier search"
      hint={hint}
      options={[[undefined, "None"], ...options]}
    />
  );
}

/** An example names its earlier search by a folder, which a server does not have. */
export function missingWarmStart(data: Mapping, path: Path): FieldError[] {
  const given = valueAt(data, path);
  if (given === undefined || /^[0-9a-f]{16}$/.test(String(given))) return [];
  const name = String(given).split("/").at(-1);
  const message =
    `This needs an earlier search to start from. Run the example “${name}” first, and choose it here.`;
  return [{ field: fieldName(path), message }];
}

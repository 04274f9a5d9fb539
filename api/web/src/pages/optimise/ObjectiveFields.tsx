/** The terms of an objective, or of each objective of a trade-off. */

import type { ModelOutline, Scene } from "../../api/types.ts";
import {
  CheckField,
  Errors,
  named,
  NumberField,
  NumbersField,
  type Option,
  SelectField,
  TextField,
} from "../../forms/fields.tsx";
import { Adder, Item, Section } from "../../forms/parts.tsx";
import { useForm } from "../../forms/form.ts";
import { UploadField } from "../../forms/ModelFields.tsx";
import { asList, fieldName, isMapping, type Path } from "../../forms/paths.ts";
import type { Uploads } from "../../forms/uploads.ts";
import { kindOf, KINDS, objectivesIn, type Setting } from "./terms.ts";

interface Props {
  outline: ModelOutline | null | undefined;
  scene: Scene | null | undefined;
  uploads: Uploads;
  /** The place of the point that the next click on the model sets. */
  picking: Path | undefined;
  setPicking: (path: Path | undefined) => void;
}

export function ObjectiveFields(props: Props) {
  const { draft } = useForm();
  const lists = objectivesIn(draft.data);
  const isTradeOff = lists[0].length > 1;

  function tradeAgainstEffort() {
    const terms = asList(draft.get("objective"));
    draft.set(["objectives"], { task: terms, effort: [{ kind: "effort" }] });
    draft.set(["objective"], undefined);
  }

  return (
    <Section title={isTradeOff ? "The objectives to trade off" : "What it should do"}>
      {lists.map((list) => <Terms key={fieldName(list)} list={list} {...props} />)}
      {!isTradeOff && asList(draft.get("objective")).length > 0 && (
        <button type="button" class="link" onClick={tradeAgainstEffort}>Trade this off against effort</button>
      )}
    </Section>
  );
}

function Terms({ list, ...props }: Props & { list: Path }) {
  const { draft, errors } = useForm();
  const add = (kind: string) =>
    draft.append(list, { kind, ...KINDS[kind].start?.(props.outline, props.scene) });
  return (
    <div data-path={fieldName(list)} data-label="What it should do">
      {list.length > 1 && <h3>{list[1]}</h3>}
      <Errors errors={errors.filter(({ field }) => field === fieldName(list))} />
      {asList(draft.get(...list)).map((term, place) => (
        <Item key={place} path={[...list, place]} title={kindOf(term).title}>
          {kindOf(term).settings.map((setting) => (
            <SettingField
              key={setting.key}
              path={[...list, place, setting.key]}
              setting={setting}
              {...props}
            />
          ))}
          <NumberField path={[...list, place, "weight"]} label="Weight" placeholder="1" />
          <NumbersField
            isWide={false}
            path={[...list, place, "window"]}
            label="Window"
            unit="s"
            parts={["from", "to"]}
          />
        </Item>
      ))}
      <Adder
        label="Add a term"
        options={Object.entries(KINDS).map(([kind, { title }]) => [kind, title])}
        onAdd={add}
      />
    </div>
  );
}

function SettingField({ path, setting, ...props }: Props & { path: Path; setting: Setting }) {
  const { control, label, unit, placeholder } = setting;
  const own = { path, label, unit, placeholder };
  switch (control) {
    case "number":
      return <NumberField {...own} />;
    case "text":
      return <TextField isWide {...own} />;
    case "check":
      return <CheckField {...own} />;
    case "position":
      return <NumbersField {...own} parts={["x", "y", "z"]} hint="Or drag its dot in the picture." />;
    case "coordinate":
      return (
        <SelectField
          {...own}
          options={named(props.outline?.coordinates.map(({ name }) => name) ?? [])}
        />
      );
    case "motion":
      return (
        <UploadField {...own} uploads={props.uploads} kinds={["table"]} accept=".mot,.sto,.csv,.tsv,.txt" />
      );
    case "point":
      return <PointField path={path} label={label} {...props} />;
    default:
      return <SelectField {...own} options={control} />;
  }
}

/** A marker, or a place on one of the bodies. */
function PointField({ path, label, outline, picking, setPicking }: Props & { path: Path; label: string }) {
  const { draft } = useForm();
  const point = draft.get(...path);
  const isPicking = picking !== undefined && fieldName(picking) === fieldName(path);
  const markers = (outline?.markers ?? []).map((name): Option => [name, `Marker ${name}`]);
  const bodies = (outline?.bodies ?? []).map((body): Option => {
    const isChosen = isMapping(point) && point.body === body;
    return [isChosen ? point : { body }, `A point on ${body}`];
  });
  return (
    <>
      <SelectField isWide path={path} label={label} options={[...markers, ...bodies]}>
        <button
          type="button"
          aria-pressed={isPicking}
          onClick={() => setPicking(isPicking ? undefined : path)}
        >
          Pick on the model
        </button>
      </SelectField>
      {isMapping(point) && (
        <NumbersField
          path={[...path, "location"]}
          label="Place in that body"
          unit="m"
          parts={["x", "y", "z"]}
        />
      )}
    </>
  );
}

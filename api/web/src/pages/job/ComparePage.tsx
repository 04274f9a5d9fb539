/** Two jobs: which is better, what differs, and both movements on one clock. */

import { useMemo } from "preact/hooks";
import { useRoute } from "../../api/loading.ts";
import type { JobDetails, View } from "../../api/types.ts";
import { Prose, Warnings } from "../../common/Prose.tsx";
import { BLUE, ORANGE } from "../../common/theme.ts";
import { shown } from "../../common/words.ts";
import { asText } from "../../forms/typing.tsx";
import { escaped, type Figure, figuresOf, unescaped } from "../../result/figure.ts";
import { Key, Plot } from "../../result/Plot.tsx";
import { table, TextTable } from "../../result/Tables.tsx";
import { Player, useClock } from "../../viewer/Player.tsx";
import { Awaited, Heading } from "../Heading.tsx";
import { askedInWords } from "./Asked.tsx";
import { askTheSame, differences } from "./differences.ts";

const LONGEST_VALUE = 80; // characters
const SMALL_HEIGHT = 170;
const MOST_PLOTS = 24;

interface Side {
  name: string;
  details: JobDetails;
  view: View;
}

function useJob(id: string) {
  const details = useRoute<JobDetails>(`v1/jobs/${encodeURIComponent(id)}`);
  const view = useRoute<View>(`v1/jobs/${encodeURIComponent(id)}/view`);
  return { details: details.value, view: view.value, error: details.error ?? view.error };
}

export function ComparePage({ address }: { address: string }) {
  const [, firstId, secondId] = address.split("/");
  const a = useJob(firstId);
  const b = useJob(secondId);
  if (!a.details || !a.view || !b.details || !b.view) return <Awaited error={a.error ?? b.error} />;
  const first = { name: `A: ${a.details.name}`, details: a.details, view: a.view };
  const second = { name: `B: ${b.details.name}`, details: b.details, view: b.view };
  return <Comparison first={first} second={second} />;
}

function Comparison({ first, second }: { first: Side; second: Side }) {
  const clock = useClock();
  const sides = [first, second];
  const found = useMemo(() => differences(first.details.job, second.details.job), []);
  const figures = useMemo(() => overlaid(first, second), []);
  const scenes = sides.flatMap(({ view }) => view.scene ?? view.choices?.options[0]?.scene ?? []);
  const facts = [...new Set(sides.flatMap(({ view }) => Object.keys(view.facts)))];
  const brief = (value: unknown) => (value === undefined ? "none" : asText(value).slice(0, LONGEST_VALUE));
  const differing = found.map(({ path, first, second }) => [path, brief(first), brief(second)]);
  return (
    <>
      <Heading title="Two jobs compared" />
      <Warnings texts={sides.flatMap(({ name, view }) => view.warnings.map((text) => `${name}: ${text}`))} />
      <p class="summary">{verdict(first, second, askTheSame(found))}</p>
      <div class="beside">
        <section class="movement">
          <Player scenes={scenes} clock={clock} name={`${first.details.name} and ${second.details.name}`} />
          <p class="note">B is the orange figure. While the camera follows, it is drawn where A is.</p>
          {sides.map(({ name, details, view }) => (
            <p key={name}>
              <a href={`#/job/${details.id}`}>{name}</a> ({askedInWords(details)}).{" "}
              <Prose text={view.summary} />
            </p>
          ))}
        </section>
        <section>
          {differing.length > 0
            ? <TextTable table={table("What differs", ["Key", "A", "B"], differing)} />
            : <p>They ask the same.</p>}
          <TextTable
            table={table(
              "Figures",
              ["Figure", "A", "B"],
              facts.map((name) => [name, ...sides.map(({ view }) => view.facts[name] ?? "")]),
            )}
          />
          {figures.length > 0 && <h3>Joint angles</h3>}
          {figures.length > 0 && <Key colours={{ [first.name]: BLUE, [second.name]: ORANGE }} />}
          <div class="plots">
            {figures.map((figure) => <Plot key={figure.title} figure={figure} clock={clock} />)}
          </div>
        </section>
      </div>
    </>
  );
}

function verdict(first: Side, second: Side, askTheSame: boolean): string {
  const [a, b] = [first, second].map(({ details }) => details.verified_objective);
  if (a === null || b === null) return "Only two finished searches that did not diverge can be ranked.";
  const scores = `A scores ${shown(a)} and B scores ${shown(b)}, and lower is better.`;
  if (!askTheSame) return `${scores} They ask different questions, so that does not rank the searches.`;
  return a === b ? `Both score ${shown(a)}.` : `${a < b ? "A" : "B"} is better. ${scores}`;
}

/** A small plot for each joint angle that both have. */
function overlaid(first: Side, second: Side): Figure[] {
  const [a, b] = [first, second].map(({ view }) => figuresOf(view.motion_figures)[0]);
  const pairs = (a?.data ?? []).map((curve) =>
    [curve, b?.data.find(({ name }) => name === curve.name)] as const
  );
  return pairs.filter(([own, other]) => other && !own.line?.dash).slice(0, MOST_PLOTS).map((
    [own, other],
  ) => ({
    title: unescaped(own.name!).replaceAll("_", " "),
    data: [
      { ...own, name: escaped(first.name), line: { color: BLUE } },
      { ...other!, name: escaped(second.name), line: { color: ORANGE, dash: "5px,3px" } },
    ],
    layout: { ...a.layout, height: SMALL_HEIGHT, showlegend: false },
  }));
}

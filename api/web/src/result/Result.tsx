/** A result: what to distrust, what happened, the movement with the plots that matter, and the rest folded. */

import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { Lead, Table, View } from "../api/types.ts";
import { Fold } from "../common/Fold.tsx";
import { Prose, Warnings } from "../common/Prose.tsx";
import { Player, useClock } from "../viewer/Player.tsx";
import { ChoicePlayer, ChoicePlots } from "./ChoicePlayer.tsx";
import { type RowFetcher, useChosen } from "./choosing.ts";
import { figuresOf } from "./figure.ts";
import { Key, Plot, PlotsByPart } from "./Plot.tsx";
import { Facts, type Rows, TextTable } from "./Tables.tsx";

const MOST_FACTS = 6;
const MOST_WARNINGS = 4;
const MOST_PLOTS = 6;

interface Props {
  view: View;
  fetchRow?: RowFetcher;
  /** They stand beside the movement, in a view that has no plots of its own. */
  children?: ComponentChildren;
}

export function Result({ view, fetchRow, children }: Props) {
  const clock = useClock();
  const chosen = useChosen(view.choices, clock, fetchRow);
  const player = useRef<HTMLElement>(null);
  const option = chosen.options[chosen.place];
  const facts = Object.entries(view.facts);
  const [lead, ...rest] = view.lead ? split(view.lead) : [];
  const overTime = figuresOf(view.motion_figures);
  const isAFront = Boolean(view.choices?.figures.length);
  const first = view.lead || isAFront ? undefined : overTime[0];
  // The curves are those of the view's own scene, which is not what a choice plays.
  const cursor = option ? undefined : clock;
  const rows: Rows = {
    ...chosen.rows,
    play(job) {
      chosen.rows.play(job);
      player.current?.scrollIntoView({ block: "nearest" });
    },
  };

  return (
    <div class="result">
      <Warnings texts={view.warnings.slice(0, MOST_WARNINGS)} />
      {view.warnings.length > MOST_WARNINGS && (
        <Fold title={`${view.warnings.length - MOST_WARNINGS} more warnings`}>
          <Warnings texts={view.warnings.slice(MOST_WARNINGS)} />
        </Fold>
      )}
      <p class="summary">
        <Prose text={view.summary} />
      </p>
      <div class={option || view.scene ? "beside" : undefined}>
        <section class="movement" ref={player} aria-label={view.choices?.title ?? view.movement}>
          {option && <ChoicePlayer chosen={chosen} clock={clock} name={view.title} />}
          {!option && view.scene && <Player scenes={[view.scene]} clock={clock} name={view.title} />}
          <p class="note">{isAFront || !view.choices ? view.legend : view.choices.note}</p>
          {option && !isAFront && <Facts facts={Object.entries(option.facts).slice(0, MOST_FACTS)} />}
          {option?.job && fetchRow && <a href={`#/job/${option.job}`}>Open this row as a job</a>}
        </section>
        <section>
          <Facts facts={(isAFront ? Object.entries(option.facts) : facts).slice(0, MOST_FACTS)} />
          {isAFront && (
            <>
              <h2>{view.choices!.title}</h2>
              <ChoicePlots choices={view.choices!} chosen={chosen} />
              <p class="note">{view.choices!.note}</p>
            </>
          )}
          {view.lead && <h2>{view.lead.title}</h2>}
          {lead && <Section section={lead} rows={rows} />}
          {first && <h2>{first.title}</h2>}
          {first && <PlotsByPart figure={first} clock={cursor} />}
          {children}
        </section>
      </div>
      {(facts.length > MOST_FACTS || isAFront) && (
        <Fold title="All figures">
          <Facts facts={facts} />
        </Fold>
      )}
      {[...rest, ...view.sections].map((section) => (
        <Fold key={section.title} title={section.title}>
          <Section section={section} rows={rows} />
        </Fold>
      ))}
      {overTime.filter((figure) => figure !== first).map((figure) => (
        <Fold key={figure.title + figure.layout.yaxis.title?.text} title={figure.title}>
          <PlotsByPart figure={figure} clock={cursor} />
        </Fold>
      ))}
      {figuresOf(view.other_figures).map((figure) => (
        <Fold key={figure.title} title={figure.title}>
          <Plot figure={figure} isUntitled />
        </Fold>
      ))}
      {view.tables.map((table) => (
        <Fold key={table.title} title={table.title}>
          <TextTable table={table} isUntitled />
        </Fold>
      ))}
    </div>
  );
}

/** The first few plots and any rows to play, and then what is left over. */
function split(lead: Lead): Lead[] {
  const isPlayed = ({ jobs }: Table) => jobs.length > 0;
  const first = { ...lead, figures: lead.figures.slice(0, MOST_PLOTS), tables: lead.tables.filter(isPlayed) };
  const more = {
    ...lead,
    title: `${lead.title}: more plots`,
    figures: lead.figures.slice(MOST_PLOTS),
    tables: [],
  };
  const tables = lead.tables.filter((table) => !isPlayed(table));
  const tabled = {
    title: tables.map(({ title }) => title).join(" · "),
    note: "",
    key: {},
    figures: [],
    tables,
  };
  return [first, ...[more, tabled].filter(({ figures, tables }) => figures.length + tables.length > 0)];
}

function Section({ section, rows }: { section: Lead; rows: Rows }) {
  const play = (mark: number | string) => rows.play(String(mark));
  return (
    <>
      <Key colours={section.key} />
      <div class="plots">
        {figuresOf(section.figures).map((figure) => (
          <Plot
            key={figure.title}
            figure={figure}
            onMark={play}
          />
        ))}
      </div>
      <p class="note">
        <Prose text={section.note} />
      </p>
      <div class="tables">
        {section.tables.map((table) => <TextTable key={table.title} table={table} rows={rows} />)}
      </div>
    </>
  );
}

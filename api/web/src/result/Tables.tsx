import { useState } from "preact/hooks";
import type { Table } from "../api/types.ts";
import { isPrinting } from "../common/Fold.tsx";
import { Prose } from "../common/Prose.tsx";
import { useStore } from "../common/store.ts";
import { whole } from "../common/words.ts";

const ROWS_AT_A_TIME = 25;
const WORDY = /[a-z]{3}.* .* /; // three words or more are read from the left

/** How the rows of a study are played. */
export interface Rows {
  canPlay: (job: string) => boolean;
  play: (job: string) => void;
  playing: string | null;
}

/** One that a page makes itself. */
export function table(title: string, headings: string[], rows: string[][]): Table {
  return { title, headings, rows, note: "", wide: true, jobs: [] };
}

export function Facts({ facts }: { facts: [string, string][] }) {
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface Props {
  table: Table;
  rows?: Rows;
  isUntitled?: boolean;
}

export function TextTable({ table, rows: playable, isUntitled }: Props) {
  const [most, setMost] = useState(ROWS_AT_A_TIME);
  const [sought, setSought] = useState("");
  const printing = useStore(isPrinting);
  const found = table.rows
    .map((cells, place) => ({ cells, place, job: table.jobs[place] }))
    .filter(({ cells }) => cells.join(" ").toLowerCase().includes(sought.toLowerCase()));
  const aligned = table.headings.map((_, column) =>
    table.rows.some((cells) => WORDY.test(cells[column])) ? "wordy" : undefined
  );
  const shown = printing ? found : found.slice(0, most);

  return (
    <div class={table.wide ? "table wide" : "table"}>
      {!isUntitled && <h3>{table.title}</h3>}
      {table.rows.length > ROWS_AT_A_TIME && (
        <input
          type="search"
          aria-label={`Find in ${table.title}`}
          placeholder="Find a row"
          onInput={(event) => setSought(event.currentTarget.value)}
        />
      )}
      <div class="scrolls" tabIndex={0} role="group" aria-label={table.title}>
        <table>
          <thead>
            <tr>
              {table.headings.map((heading, place) => (
                <th key={place} scope="col" class={aligned[place]}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map(({ cells, place, job }) => (
              <Row
                key={place}
                cells={cells}
                aligned={aligned}
                job={job}
                rows={playable}
              />
            ))}
          </tbody>
        </table>
      </div>
      {shown.length < found.length && (
        <button type="button" onClick={() => setMost(4 * most)}>
          Show more ({shown.length} of {whole(found.length)})
        </button>
      )}
      {table.note && (
        <p class="note">
          <Prose text={table.note} />
        </p>
      )}
    </div>
  );
}

interface RowProps {
  cells: string[];
  /** The class of each column. */
  aligned: (string | undefined)[];
  job?: string | null;
  rows?: Rows;
}

function Row(
  { cells: [first, ...others], aligned, job, rows }: RowProps,
) {
  const play = job && rows?.canPlay(job) ? () => rows.play(job) : undefined;
  return (
    <tr class={job && job === rows?.playing ? "playing" : undefined}>
      <td>
        {play
          ? <button type="button" class="link playable" onClick={play}>▶ {first || "Play"}</button>
          : <Prose text={first} />}
      </td>
      {others.map((cell, place) => (
        <td key={place} class={aligned[place + 1]}>
          <Prose text={cell} />
        </td>
      ))}
    </tr>
  );
}

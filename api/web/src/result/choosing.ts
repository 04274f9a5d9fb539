/** Which of a result's several movements is played, and which is laid over it. */

import { useRef, useState } from "preact/hooks";
import type { Choice, Choices } from "../api/types.ts";
import type { Clock } from "../viewer/clock.ts";
import type { Rows } from "./Tables.tsx";

/** Gets the movement of a study's row from the server. */
export type RowFetcher = (job: string) => Promise<Choice>;

export interface Chosen {
  options: Choice[];
  place: number;
  ghost: Choice | undefined;
  /** Why a row cannot be played yet. */
  status: string;
  rows: Rows;
  play: (place: number) => void;
  layOver: (place: number | undefined) => void;
}

export function useChosen(choices: Choices | null, clock: Clock, fetchRow?: RowFetcher): Chosen {
  const [fetched, setFetched] = useState<Choice[]>([]);
  const [key, setKey] = useState<string>();
  const [ghostKey, setGhostKey] = useState<string>();
  const [status, setStatus] = useState("");
  const wanted = useRef<string>();

  // A running study sends other options each time, so a choice goes by its job where it has one.
  const keyAt = (option: Choice, place: number) => option.job ?? String(place);
  const sent = choices?.options ?? [];
  const options = [...sent, ...fetched.filter(({ job }) => !sent.some((option) => option.job === job))];
  const placeOf = (sought?: string) => options.findIndex((option, place) => keyAt(option, place) === sought);
  const place = placeOf(key) < 0 ? choices?.chosen ?? 0 : placeOf(key);

  function start(option: Choice, optionKey: string) {
    wanted.current = optionKey;
    if (option.job) setFetched((kept) => [...kept.filter(({ job }) => job !== option.job), option]);
    setKey(optionKey);
    setStatus("");
    clock.span([option.scene]);
    clock.playFromTheStart();
  }

  async function playRow(job: string) {
    if (placeOf(job) >= 0) return start(options[placeOf(job)], job);
    if (!fetchRow) return setStatus("A report carries only a few movements. The web pages play every row.");
    wanted.current = job;
    setStatus("Fetching that row's movement…");
    try {
      const option = await fetchRow(job);
      if (wanted.current === job) start(option, job);
    } catch (error) {
      setStatus((error as Error).message);
    }
  }

  return {
    options,
    place,
    ghost: options[placeOf(ghostKey)],
    status,
    rows: {
      canPlay: (job) => fetchRow !== undefined || placeOf(job) >= 0,
      play: playRow,
      playing: options[place]?.job ?? null,
    },
    play: (place) => start(options[place], keyAt(options[place], place)),
    layOver: (place) => setGhostKey(place === undefined ? undefined : keyAt(options[place], place)),
  };
}

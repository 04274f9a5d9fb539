/** The script of a report, and of a notebook's player. All that it shows is in the page. */

import { render } from "preact";
import type { Choices, View } from "./api/types.ts";
import { ChoicePlayer } from "./result/ChoicePlayer.tsx";
import { useChosen } from "./result/choosing.ts";
import { Result } from "./result/Result.tsx";
import { useClock } from "./viewer/Player.tsx";

function Report({ view }: { view: View }) {
  return (
    <>
      <h1>{view.title}</h1>
      <p class="about">{view.about}</p>
      <Result view={view} />
    </>
  );
}

function PlayerAlone({ choices }: { choices: Choices }) {
  const clock = useClock();
  return <ChoicePlayer chosen={useChosen(choices, clock)} clock={clock} name="Maegeri" />;
}

const root = document.getElementById("report")!;
const data = JSON.parse(document.getElementById("data")!.textContent!);
render(root.dataset.holds === "view" ? <Report view={data} /> : <PlayerAlone choices={data} />, root);

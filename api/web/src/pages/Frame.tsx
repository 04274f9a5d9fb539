/** What stands around every page: the menu, word of trouble, and the question for a key. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { forgetKey, keyQuestion, storedKey, storeKey, trouble } from "../api/client.ts";
import { useStore } from "../common/store.ts";
import { chooseTheme, isDark } from "../common/theme.ts";
import { useAccount } from "./account.ts";

const THEME_ITEM = "maegeri-theme";
const MENU = {
  optimise: "Optimise",
  study: "Studies",
  lab: "Gait lab",
  posture: "Posture",
  jobs: "Library",
  cluster: "Cluster",
  api: "API",
};
export type MenuEntry = keyof typeof MENU;

export function restoreTheme(): void {
  const stored = localStorage.getItem(THEME_ITEM);
  if (stored === "light" || stored === "dark") chooseTheme(stored);
}

export function Menu({ current }: { current: MenuEntry | undefined }) {
  const dark = useStore(isDark);
  const other = dark ? "light" : "dark";
  const account = useAccount();

  function switchTheme() {
    localStorage.setItem(THEME_ITEM, other);
    chooseTheme(other);
  }

  function signOut() {
    forgetKey();
    location.reload();
  }

  return (
    <header class="menu">
      <a class="brand" href="#/jobs">Maegeri</a>
      <nav aria-label="Pages">
        {Object.entries(MENU).map(([address, title]) => (
          <a key={address} href={`#/${address}`} aria-current={address === current ? "page" : undefined}>
            {title}
          </a>
        ))}
      </nav>
      <div class="buttons">
        {account && storedKey() && (
          <button type="button" class="link who" onClick={signOut}>Sign out {account.name}</button>
        )}
        <button type="button" onClick={switchTheme}>{other === "dark" ? "Dark" : "Light"}</button>
      </div>
    </header>
  );
}

export function Trouble() {
  const words = useStore(trouble);
  return <p class="trouble" role="alert" hidden={!words}>{words} This page goes on when it is back.</p>;
}

export function KeyDialog() {
  const question = useStore(keyQuestion);
  return question ? <Question key={question} {...question} /> : null;
}

function Question({ complaint, answered }: { complaint: string; answered: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const open = () => dialog.current?.showModal();
  useLayoutEffect(open, []);

  function submitted(event: SubmitEvent) {
    event.preventDefault();
    storeKey(dialog.current!.querySelector("input")!.value.trim());
    answered();
  }

  return (
    <dialog ref={dialog} onClose={open}>
      <form onSubmit={submitted}>
        <h2>This server needs a key</h2>
        <label class="field">
          <span>Key</span>
          <input type="password" required pattern="\s*[!-~]+\s*" autocomplete="current-password" />
        </label>
        <p class="error">{complaint}</p>
        <p class="note">
          Whoever runs the server makes one with{" "}
          <code>maegeri keys add</code>. It is kept until this tab is closed.
        </p>
        <button type="submit" class="primary">Go on</button>
      </form>
    </dialog>
  );
}

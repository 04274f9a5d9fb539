/** The script of the web pages. */

import { type ComponentType, render } from "preact";
import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { useRoute } from "./api/loading.ts";
import type { Account } from "./api/types.ts";
import { Failure, WordsForCode } from "./common/Prose.tsx";
import { useStore } from "./common/store.ts";
import { wordsForCode } from "./forms/flags.ts";
import { keepDraftsFor } from "./forms/keeping.ts";
import { AccountContext } from "./pages/account.ts";
import { address } from "./pages/address.ts";
import { ApiPage } from "./pages/ApiPage.tsx";
import { ClusterPage } from "./pages/ClusterPage.tsx";
import { KeyDialog, Menu, type MenuEntry, restoreTheme, Trouble } from "./pages/Frame.tsx";
import { Awaited } from "./pages/Heading.tsx";
import { ComparePage } from "./pages/job/ComparePage.tsx";
import { JobPage } from "./pages/job/JobPage.tsx";
import { LabPage } from "./pages/lab/LabPage.tsx";
import { LibraryPage } from "./pages/library/LibraryPage.tsx";
import { OptimisePage } from "./pages/optimise/OptimisePage.tsx";
import { PosturePage } from "./pages/posture/PosturePage.tsx";
import { StudyPage } from "./pages/StudyPage.tsx";

type PageComponent = ComponentType<{ address: string }>;

/** By the first word of the address: the page, and the entry of the menu that it belongs to. */
const PAGES = new Map<string, [PageComponent, MenuEntry]>([
  ["optimise", [OptimisePage, "optimise"]],
  ["new", [OptimisePage, "optimise"]],
  ["study", [StudyPage, "study"]],
  ["lab", [LabPage, "lab"]],
  ["ik", [LabPage, "lab"]],
  ["posture", [PosturePage, "posture"]],
  ["jobs", [LibraryPage, "jobs"]],
  ["models", [LibraryPage, "jobs"]],
  ["recordings", [LibraryPage, "jobs"]],
  ["files", [LibraryPage, "jobs"]],
  ["job", [JobPage, "jobs"]],
  ["compare", [ComparePage, "jobs"]],
  ["cluster", [ClusterPage, "cluster"]],
  ["api", [ApiPage, "api"]],
]);

function App() {
  const current = useStore(address).replace(/^new\/(?=[0-9a-f]{16}$)/, "optimise/copy/");
  const [page, entry] = PAGES.get(current.split("/")[0]) ?? [];
  // The API's description needs no key, so its page asks for none.
  const account = useRoute<Account>(entry === "api" ? undefined : "v1/me");
  if (account.value) keepDraftsFor(account.value.name);
  const isKnown = account.value !== undefined || entry === "api";
  useLayoutEffect(() => void scrollTo(0, 0), [current]);
  return (
    <AccountContext.Provider value={account.value}>
      <WordsForCode.Provider value={wordsForCode}>
        <Menu current={entry} />
        <Trouble />
        <main>
          {isKnown
            ? <Guarded key={current} page={page} address={current} />
            : <Awaited error={account.error} />}
        </main>
        <KeyDialog />
      </WordsForCode.Provider>
    </AccountContext.Provider>
  );
}

/** A page that fails says so, and leaves the menu working. */
function Guarded({ page: Page, address }: { page: PageComponent | undefined; address: string }) {
  const [error] = useErrorBoundary(reportError);
  if (!Page) return <Failure error={new Error("There is no such page.")} />;
  return error
    ? <Failure error={new Error(`This page cannot be shown: ${error.message}`)} />
    : <Page address={address} />;
}

restoreTheme();
render(<App />, document.getElementById("app")!);

import { Heading } from "../Heading.tsx";
import { Tabs } from "../Tabs.tsx";
import { Files } from "./Files.tsx";
import { Jobs } from "./Jobs.tsx";

const TABS = { jobs: "Jobs", models: "Models", recordings: "Recordings", files: "All uploads" };

export function LibraryPage({ address }: { address: string }) {
  return (
    <>
      <Heading title="Library" />
      <Tabs tabs={TABS} current={address} />
      {address === "jobs" && <Jobs />}
      {address === "models" && <Files kind="model" />}
      {address === "recordings" && <Files kind="trial" />}
      {address === "files" && <Files />}
    </>
  );
}

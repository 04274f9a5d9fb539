/** A form's uploads. While one is under way or has failed, the form is not sent with what stood there before. */

import { useState } from "preact/hooks";
import { upload } from "../api/client.ts";
import { useRoute } from "../api/loading.ts";
import type { FieldError, Page, Upload } from "../api/types.ts";
import { when } from "../common/words.ts";
import type { Option } from "./fields.tsx";

export interface Uploads {
  /** Those that this key may see, newest first. */
  files: Upload[];
  errors: FieldError[];
  isBusy: boolean;
  /** Gives those that the server took. A failure is an error at the `field`, until that is `cleared`. */
  send: (field: string, files: File[]) => Promise<Upload[]>;
  clear: (field: string) => void;
}

export function useUploads(): Uploads {
  const listed = useRoute<Page<Upload>>("v1/files?limit=500");
  const [sent, setSent] = useState<Upload[]>([]);
  const [errors, setErrors] = useState<FieldError[]>([]);
  const [underWay, setUnderWay] = useState(0);
  const clear = (field: string) => setErrors((before) => before.filter((error) => error.field !== field));

  async function send(field: string, files: File[]): Promise<Upload[]> {
    clear(field);
    setUnderWay((count) => count + 1);
    const taken: Upload[] = [];
    for (const file of files) {
      await upload(file.name, file).then((stored) => taken.push(stored), ({ message }: Error) => {
        const named = message.includes(file.name) ? message : `${file.name}: ${message}`;
        setErrors((before) => [...before, { field, message: named }]);
      });
    }
    setSent((before) => [...taken.toReversed(), ...before]);
    setUnderWay((count) => count - 1);
    return taken;
  }

  const byId = new Map([...sent, ...listed.value?.items ?? []].map((file) => [file.id, file]));
  return { files: [...byId.values()], errors, isBusy: underWay > 0, send, clear };
}

/** Copies of one file differ by their times. */
export function optionsOf(files: Upload[], ...kinds: string[]): Option[] {
  return files.filter(({ kind }) => kinds.includes(kind)).map((file) => [file.id, describe(file)]);
}

function describe({ name, created, owner }: Upload): string {
  return [name, when(created), owner].filter(Boolean).join(" · ");
}

export function nameOf(files: Upload[], id: unknown): string {
  return files.find((file) => file.id === id)?.name ?? String(id ?? "");
}

/** Where drafts are kept. Each tab has its own, and a new tab begins with the one that was last written. */

let prefix = "";

/** Several people may use one browser, each with a key of their own. The lab's keys have no name. */
export function keepDraftsFor(person: string | null): void {
  prefix = `maegeri-draft ${JSON.stringify(person)} `;
}

export function keptDraft(address: string): string | null {
  return sessionStorage.getItem(prefix + address) ?? localStorage.getItem(prefix + address);
}

/** Returns false if the browser's storage is full. */
export function keepDraft(address: string, text: string): boolean {
  try {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(prefix + address, text);
    return true;
  } catch {
    return false;
  }
}

export function discardDraft(address: string): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(prefix + address);
}

export function draftAddresses(): string[] {
  return Object.keys(localStorage).filter((key) => key.startsWith(prefix)).map((key) =>
    key.slice(prefix.length)
  ).sort();
}

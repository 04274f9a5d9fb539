const KEPT_MILLISECONDS = 60_000; // for the browser to begin the download
const LONGEST_NAME = 120;

/** Hands a file to the browser. Its name is made of the `parts`, in letters that any system takes. */
export function save(content: Blob, ...parts: string[]): void {
  const safe = (part: string) => part.replace(/[^\p{L}\p{N}._ -]+/gu, "_").slice(0, LONGEST_NAME).trim();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = parts.filter(Boolean).map(safe).join(" - ");
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEPT_MILLISECONDS);
}

export function withoutExtension(file: string): string {
  return file.replace(/\.[^.]*$/, "");
}

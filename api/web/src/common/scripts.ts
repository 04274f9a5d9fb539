const RETRY_MILLISECONDS = 2000;
const loading = new Map<string, Promise<void>>();

/** Runs one of the server's large scripts, once. While the server is away it keeps trying. */
export function loadScript(address: string): Promise<void> {
  if (!loading.has(address)) loading.set(address, new Promise((loaded) => append(address, loaded)));
  return loading.get(address)!;
}

function append(address: string, loaded: () => void): void {
  const script = document.createElement("script");
  script.src = address;
  script.onload = loaded;
  script.onerror = () => setTimeout(() => append(address, loaded), RETRY_MILLISECONDS);
  document.head.append(script);
}

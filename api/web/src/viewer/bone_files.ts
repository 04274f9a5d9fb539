/** The meshes of OpenSim's Geometry folder. They are read in the browser, and never sent anywhere. */

import { Changing } from "../common/store.ts";
import * as three from "./three.ts";

const MESH_FILE = /\.(vtp|stl|obj)$/i;
const LARGEST_FILE = 50_000_000;
const QUIET_MILLISECONDS = 50;
const CACHE = "bone meshes";

class BoneFiles extends Changing {
  /** The names of files that could not be read. */
  readonly unreadable = new Set<string>();
  readonly #files = new Map<string, Blob>();
  readonly #geometries = new Map<string, three.BufferGeometry | undefined>();

  #telling = 0;

  async add(files: File[]): Promise<void> {
    const meshes = files.filter(({ name, size }) => MESH_FILE.test(name) && size < LARGEST_FILE);
    for (const file of meshes) this.#files.set(keyOf(file.name), file);
    this.#geometries.clear();
    this.unreadable.clear();
    this.changed();
    const kept = await openCache();
    await Promise.all(meshes.map((file) => kept?.put(addressOf(file.name), new Response(file))));
  }

  /** If it is at hand. Otherwise it is looked for, and listeners hear when it has come. */
  geometryOf(file: string): three.BufferGeometry | undefined {
    const key = keyOf(file);
    if (!this.#geometries.has(key)) {
      this.#geometries.set(key, undefined);
      this.#read(key);
    }
    return this.#geometries.get(key);
  }

  async #read(key: string): Promise<void> {
    const content = this.#files.get(key) ?? (await (await openCache())?.match(addressOf(key)));
    if (!content) return;
    try {
      this.#geometries.set(key, parsed(key, await content.arrayBuffer()));
    } catch {
      this.unreadable.add(key);
    }
    // A skeleton has dozens of files, and is built anew only once they have all come.
    clearTimeout(this.#telling);
    this.#telling = setTimeout(() => this.changed(), QUIET_MILLISECONDS);
  }
}

export const boneFiles = new BoneFiles();

/** Where the folder outlasts a reload. A report, and a server without TLS on another machine, have none. */
async function openCache(): Promise<Cache | undefined> {
  const isServed = location.protocol.startsWith("http") && origin !== "null";
  return isServed && isSecureContext ? await caches.open(CACHE).catch(() => undefined) : undefined;
}

function keyOf(file: string): string {
  return file.split(/[\\/]/).at(-1)!.toLowerCase();
}

function addressOf(file: string): string {
  return `bones/${encodeURIComponent(keyOf(file))}`;
}

function parsed(name: string, content: ArrayBuffer): three.BufferGeometry {
  let geometry: three.BufferGeometry;
  if (name.endsWith(".obj")) {
    const parts = new three.OBJLoader().parse(new TextDecoder().decode(content)).children as three.Mesh[];
    const points = parts.flatMap((part) => Array.from(part.geometry.getAttribute("position").array));
    geometry = new three.BufferGeometry().setAttribute(
      "position",
      new three.Float32BufferAttribute(points, 3),
    );
  } else {
    geometry = name.endsWith(".stl") ? new three.STLLoader().parse(content) : vtkLoader().parse(content, "");
  }
  if (!geometry.getAttribute("position").count) throw new Error("The mesh is empty.");
  geometry.deleteAttribute("normal");
  geometry.computeVertexNormals();
  geometry.computeBoundingBox();
  return geometry;
}

let loader: three.VTKLoader | undefined;

/** One serves for all, since each says in the console that three.js will drop it. */
function vtkLoader(): three.VTKLoader {
  return loader ??= new three.VTKLoader();
}

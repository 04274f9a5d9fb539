/** All the muscles of a scene as one mesh of spindles, which is shaped anew for each instant. */

import type { SceneMuscle } from "../api/types.ts";
import type { Instant } from "./instant.ts";
import * as three from "./three.ts";

const AT_REST = new three.Color("#d8a8a4");
const ACTIVE = new three.Color("#e00b1e");
const CHOSEN = new three.Color("#2563eb");
const TENDON = 0.25; // its radius, as a share of the belly's
const SIDEWAYS = new three.Vector3(0.1, 0.05, 1).normalize(); // few muscles run that way

export class Muscles {
  readonly mesh: three.Mesh<three.BufferGeometry, three.Material>;
  readonly #muscles: SceneMuscle[];
  readonly #rings: number;
  readonly #sides: number;

  constructor(muscles: SceneMuscle[], detail: number) {
    this.#muscles = muscles;
    this.#rings = Math.ceil(detail * 0.8);
    this.#sides = Math.max(4, Math.round(detail / 3));
    const vertices = muscles.length * this.#rings * this.#sides;
    const geometry = new three.BufferGeometry().setIndex(this.#triangles());
    for (const name of ["position", "normal", "color"]) {
      geometry.setAttribute(name, new three.BufferAttribute(new Float32Array(3 * vertices), 3));
    }
    this.mesh = new three.Mesh(geometry, new three.MeshPhongMaterial({ vertexColors: true, shininess: 40 }));
    this.mesh.frustumCulled = false;
    this.mesh.castShadow = true;
  }

  /** The muscle that one of the mesh's triangles belongs to. */
  nameAt(triangle: number): string {
    return this.#muscles[Math.floor(triangle / (2 * (this.#rings - 1) * this.#sides))].name;
  }

  pose(instant: Instant, chosen: string[]): void {
    this.#muscles.forEach((muscle, place) => {
      // The root lets the slight activity of a walk be seen.
      const effort = Math.sqrt(three.MathUtils.clamp(instant.number(muscle.activation), 0, 1));
      const colour = chosen.includes(muscle.name) ? CHOSEN : AT_REST.clone().lerp(ACTIVE, effort);
      const path = muscle.line.map((track) => instant.point(track));
      this.#shape(place, evenlyAlong(path, this.#rings), muscle.radius, colour);
    });
    const { geometry } = this.mesh;
    for (const attribute of Object.values(geometry.attributes)) attribute.needsUpdate = true;
    geometry.boundingSphere = null;
  }

  dispose(): void {
    this.mesh.geometry.dispose();
    this.mesh.material.dispose();
  }

  #shape(place: number, centres: three.Vector3[], belly: number, colour: three.Color): void {
    const { position, normal, color } = this.mesh.geometry.attributes;
    const last = this.#rings - 1;
    const outwards = new three.Vector3();
    const surface = new three.Vector3();
    centres.forEach((centre, ring) => {
      const along = centres[Math.min(ring + 1, last)].clone().sub(centres[Math.max(ring - 1, 0)]).normalize();
      const across = along.clone().cross(SIDEWAYS).normalize();
      const third = along.cross(across);
      // The belly lies nearer to the origin, as it does in most muscles of the limbs.
      const radius = belly * (TENDON + (1 - TENDON) * Math.sin(Math.PI * (ring / last) ** 0.8) ** 2);
      for (let side = 0; side < this.#sides; side++) {
        const angle = (2 * Math.PI * side) / this.#sides;
        outwards.copy(across).multiplyScalar(Math.cos(angle)).addScaledVector(third, Math.sin(angle));
        surface.copy(centre).addScaledVector(outwards, radius);
        const vertex = (place * this.#rings + ring) * this.#sides + side;
        position.setXYZ(vertex, surface.x, surface.y, surface.z);
        normal.setXYZ(vertex, outwards.x, outwards.y, outwards.z);
        color.setXYZ(vertex, colour.r, colour.g, colour.b);
      }
    });
  }

  #triangles(): number[] {
    const corners = [];
    for (let ring = 0; ring < this.#muscles.length * this.#rings; ring++) {
      const endsAMuscle = (ring + 1) % this.#rings === 0;
      for (let side = 0; side < this.#sides && !endsAMuscle; side++) {
        const here = ring * this.#sides + side;
        const beside = ring * this.#sides + ((side + 1) % this.#sides);
        corners.push(here, beside, here + this.#sides, beside, beside + this.#sides, here + this.#sides);
      }
    }
    return corners;
  }
}

/** So many points at equal distances along a path. */
function evenlyAlong(path: three.Vector3[], count: number): three.Vector3[] {
  const distances = [0];
  for (let k = 1; k < path.length; k++) distances.push(distances[k - 1] + path[k].distanceTo(path[k - 1]));
  return Array.from({ length: count }, (_, place) => {
    const wanted = (distances.at(-1)! * place) / (count - 1);
    const next = distances.findIndex((distance) => distance > wanted);
    if (next < 0) return path.at(-1)!;
    const share = (wanted - distances[next - 1]) / (distances[next] - distances[next - 1]);
    return path[next - 1].clone().lerp(path[next], share);
  });
}

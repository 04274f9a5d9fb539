/** What lies under the pointer, and dragging a point through space. */

import type { Position } from "../api/types.ts";
import { vector } from "./instant.ts";
import * as three from "./three.ts";
import type { Viewer } from "./viewer.ts";

const DIRECTIONS = ["forward", "up", "sideways"];
const MILLIMETRES = 1000;

export interface Spot {
  body: string;
  /** In the body's frame. */
  location: Position;
  /** In the ground's. */
  position: Position;
}

export function spotAt(viewer: Viewer, event: MouseEvent): Spot | undefined {
  const [hit] = rayThrough(viewer, event).intersectObjects(viewer.actors[0]?.bodies ?? []);
  if (!hit) return undefined;
  const body = hit.object.parent!;
  const location = body.worldToLocal(hit.point.clone());
  return { body: body.name, location: toTheMillimetre(location), position: toTheMillimetre(hit.point) };
}

export function muscleAt(viewer: Viewer, event: MouseEvent): string | undefined {
  const muscles = viewer.actors[0]?.muscles;
  const [hit] = muscles?.mesh.visible ? rayThrough(viewer, event).intersectObject(muscles.mesh) : [];
  return hit && muscles!.nameAt(hit.faceIndex!);
}

/** The name of the point that is nearest on the screen, if any is within `reach` pixels. */
export function nearestTo(
  viewer: Viewer,
  event: MouseEvent,
  points: Record<string, Position>,
  reach: number,
): string | undefined {
  const { left, top } = viewer.surface.getBoundingClientRect();
  const near = Object.entries(points).map(([name, point]) => {
    const { x, y } = viewer.project(point);
    const pixels = Math.hypot(left + x - event.clientX, top + y - event.clientY);
    // Of two that cover each other, as the hands do from the side, the one in front is meant.
    return { name, pixels, rank: pixels + reach * viewer.camera.lens.position.distanceTo(vector(point)) };
  });
  return near.filter(({ pixels }) => pixels <= reach).sort((a, b) => a.rank - b.rank)[0]?.name;
}

/** The two axes along which a drag moves, in words. */
export function dragDirections(viewer: Viewer): string {
  return DIRECTIONS.filter((_, axis) => axis !== facingAxis(viewer)).join(" and ");
}

/**
 * Moves a point with the pointer until that is let go. It keeps to the plane of two of the model's axes, so
 * that a drag forward never goes sideways too.
 */
export function drag(
  viewer: Viewer,
  press: PointerEvent,
  from: Position,
  moved: (to: Position) => void,
): void {
  const normal = new three.Vector3().setComponent(facingAxis(viewer), 1);
  const plane = new three.Plane().setFromNormalAndCoplanarPoint(normal, vector(from));
  const under = (event: MouseEvent) =>
    rayThrough(viewer, event).ray.intersectPlane(plane, new three.Vector3());
  const grabbed = under(press);
  const ending = new AbortController();
  const { signal } = ending;
  addEventListener("pointermove", (event) => {
    const now = event.pointerId === press.pointerId && under(event);
    if (now && grabbed) moved(toTheMillimetre(now.sub(grabbed).add(vector(from))));
  }, { signal });
  // Or else a finger that moves up would scroll the page.
  viewer.surface.addEventListener("touchstart", (event) => event.preventDefault(), {
    signal,
    passive: false,
  });
  for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => ending.abort(), { signal });
}

/** A step along the model's axis that lies nearest to the screen's direction `right`, `up`. */
export function stepped(viewer: Viewer, from: Position, right: number, up: number): Position {
  const [across, upward] = viewer.camera.axes();
  const wanted = across.multiplyScalar(right).addScaledVector(upward, up);
  const axis = greatestPart(wanted);
  const step = new three.Vector3().setComponent(axis, Math.sign(wanted.getComponent(axis)) * wanted.length());
  return toTheMillimetre(step.add(vector(from)));
}

function facingAxis(viewer: Viewer): number {
  return greatestPart(viewer.camera.axes()[2]);
}

function greatestPart(direction: three.Vector3): number {
  const sizes = direction.toArray().map(Math.abs);
  return sizes.indexOf(Math.max(...sizes));
}

function rayThrough(viewer: Viewer, { clientX, clientY }: MouseEvent): three.Raycaster {
  const { left, top, width, height } = viewer.surface.getBoundingClientRect();
  const onScreen = new three.Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
  const caster = new three.Raycaster();
  caster.setFromCamera(onScreen, viewer.camera.lens);
  return caster;
}

function toTheMillimetre(point: three.Vector3): Position {
  return point.toArray().map((metres) => Math.round(MILLIMETRES * metres) / MILLIMETRES + 0);
}

/** The camera, and how the pointer and the keys move it. */

import * as three from "./three.ts";

/** Degrees: the turn from the body's right towards its front, and the rise above it. */
export const VIEWPOINTS = {
  Oblique: { turn: 32, rise: 12 },
  Side: { turn: 0, rise: 0 },
  Front: { turn: 90, rise: 0 },
  Top: { turn: 0, rise: 89.9 },
};
export type Viewpoint = keyof typeof VIEWPOINTS;

const FIELD_OF_VIEW = 22; // degrees; so narrow a one keeps angles as they are
const HALF_HEIGHT_PER_DISTANCE = Math.tan(three.MathUtils.degToRad(FIELD_OF_VIEW / 2));
const MARGIN = 1.15;
const LEAST_SHOWN = 0.1; // m from the middle of the picture to its edge
const TURN_BY_KEY = 0.15; // radians
const PAN_BY_KEY = 0.02; // of the distance
export const ZOOM_STEP = 1.25;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export class Camera {
  readonly lens = new three.PerspectiveCamera(FIELD_OF_VIEW, 1, 0.05, 500);
  readonly #orbit: three.OrbitControls;

  constructor(surface: HTMLElement, moved: () => void) {
    this.#orbit = new three.OrbitControls(this.lens, surface);
    this.#orbit.minDistance = 0.2;
    this.#orbit.maxDistance = 200;
    this.#orbit.addEventListener("change", moved);
    // A swipe up or down scrolls the page, and so does the wheel until the picture has been clicked.
    surface.style.touchAction = "pan-y";
    const allowZoom = (event: Event) => {
      this.#orbit.enableZoom = !(event instanceof WheelEvent) || event.ctrlKey || surface.matches(":focus");
    };
    for (const name of ["wheel", "pointerdown"]) {
      surface.addEventListener(name, allowZoom, { capture: true, passive: true });
    }
  }

  get target(): three.Vector3 {
    return this.#orbit.target;
  }

  get distance(): number {
    return this.lens.position.distanceTo(this.target);
  }

  /** Of what is seen around the target, in metres. */
  get halfWidth(): number {
    return this.distance * HALF_HEIGHT_PER_DISTANCE * this.lens.aspect;
  }

  /** `heading` is that of the body, in radians from x towards z. */
  lookFrom(viewpoint: Viewpoint, heading: number): void {
    const { turn, rise } = VIEWPOINTS[viewpoint];
    const { degToRad } = three.MathUtils;
    this.#place(new three.Spherical(this.distance || 1, degToRad(90 - rise), degToRad(turn) - heading));
  }

  /** Keeps its direction. */
  fit(box: three.Box3): void {
    const offset = this.#offset();
    box.getCenter(this.target);
    this.#place(offset);
    const half = box.getSize(new three.Vector3()).multiplyScalar(0.5);
    const [across, up, deep] = this.axes().map(({ x, y, z }) =>
      half.dot(new three.Vector3(Math.abs(x), Math.abs(y), Math.abs(z)))
    );

    offset.radius =
      (MARGIN * Math.max(up, across / this.lens.aspect, LEAST_SHOWN)) / HALF_HEIGHT_PER_DISTANCE + deep / 2;
    this.#place(offset);
  }

  shift(by: three.Vector3): void {
    this.target.add(by);
    this.lens.position.add(by);
    this.#orbit.update();
  }

  zoom(factor: number): void {
    const offset = this.#offset();
    offset.radius /= factor;
    this.#place(offset);
  }

  /** The directions to the right, up, and towards the eye. */
  axes(): three.Vector3[] {
    this.lens.updateMatrixWorld();
    return [0, 1, 2].map((column) => new three.Vector3().setFromMatrixColumn(this.lens.matrixWorld, column));
  }

  /** Returns whether the key is one of the camera's. */
  press({ key, shiftKey }: KeyboardEvent): boolean {
    if (["+", "=", "-"].includes(key)) {
      this.zoom(key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP);
      return true;
    }
    if (!(key in ARROWS)) return false;
    const [right, up] = ARROWS[key];
    if (shiftKey) {
      const [across, upward] = this.axes();
      this.shift(
        across.multiplyScalar(right).addScaledVector(upward, up).setLength(PAN_BY_KEY * this.distance),
      );
    } else {
      const offset = this.#offset();
      offset.theta += right * TURN_BY_KEY;
      offset.phi -= up * TURN_BY_KEY;
      this.#place(offset.makeSafe());
    }
    return true;
  }

  dispose(): void {
    this.#orbit.dispose();
  }

  #offset(): three.Spherical {
    return new three.Spherical().setFromVector3(this.lens.position.clone().sub(this.target));
  }

  #place(offset: three.Spherical): void {
    this.lens.position.setFromSpherical(offset).add(this.target);
    this.#orbit.update();
  }
}

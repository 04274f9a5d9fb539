/** The viewer of the pages and the reports: scenes on a stage, seen through a camera. */

import type { Position, Scene } from "../api/types.ts";
import { Changing } from "../common/store.ts";
import { isDark, ORANGE } from "../common/theme.ts";
import { Actor, type Look } from "./actor.ts";
import { boneFiles } from "./bone_files.ts";
import { Camera, type Viewpoint } from "./camera.ts";
import { vector } from "./instant.ts";
import { detail, newRenderer } from "./renderer.ts";
import { Shapes } from "./shapes.ts";
import { Stage } from "./stage.ts";
import * as three from "./three.ts";

const TIMES_FITTED = 24; // at which the body is measured, to find room for its whole movement
const ROOM_BESIDE = 0.25; // m between bodies that stand side by side
const SHADOW_BELOW = 0.1; // m under a model that has no floor

/** Several scenes are laid over each other, with all but the first as ghosts, or stand side by side. */
export type Layout = "overlaid" | "beside";

/** Its listeners hear of each picture that it draws. */
export class Viewer extends Changing {
  readonly surface: HTMLElement;
  readonly camera: Camera;
  readonly renderer: three.WebGLRenderer | three.SVGRenderer;
  actors: Actor[] = [];
  /** Points that a fit takes in besides the scenes, such as targets out of reach. */
  alsoFitted: Position[] = [];
  readonly #stage: Stage;
  readonly #shapes: Shapes;
  readonly #endings: (() => void)[];
  #layout: Layout = "overlaid";
  #look: Look = { hidden: [], chosen: [] };
  #time = 0;
  #isFollowing = true;
  #followed = new three.Vector3();
  #frame = 0;

  constructor(surface: HTMLElement) {
    super();
    this.surface = surface;
    this.renderer = newRenderer();
    this.#stage = new Stage(detail().shadowPixels);
    this.#shapes = new Shapes(detail().sides);
    this.camera = new Camera(surface, () => this.#invalidate());
    surface.prepend(this.renderer.domElement);
    const resizing = new ResizeObserver(() => this.resize());
    resizing.observe(surface);
    this.resize();
    this.#endings = [
      () => resizing.disconnect(),
      isDark.subscribe(() => this.#invalidate()),
      boneFiles.subscribe(() => {
        this.show(this.actors.map(({ scene }) => scene), this.#layout);
        this.fit();
      }),
    ];
  }

  /** The camera stays where it is, so that a newer scene can take an older one's place unnoticed. */
  show(scenes: Scene[], layout: Layout): void {
    for (const actor of this.actors) actor.dispose();
    this.#layout = layout;
    const tintAt = (place: number) => (layout === "overlaid" && place > 0 ? ORANGE : undefined);
    this.actors = scenes.map((scene, place) => new Actor(scene, this.#shapes, tintAt(place)));
    for (const { group } of this.actors) this.#stage.world.add(group);
    if (layout === "beside") this.#lineUp();
    if (scenes.length) {
      const { floor, follow } = scenes[0];
      const level = follow && { point: [0, 0, 0], normal: [0, 1, 0] }; // under a recording without plates
      this.#stage.setFloor(floor ?? level, floor ?? level ? 0 : this.#extent().min.y - SHADOW_BELOW);
    }
    this.#invalidate();
  }

  set time(time: number) {
    this.#time = time;
    this.#invalidate();
  }

  set look(look: Look) {
    this.#look = look;
    this.#invalidate();
  }

  set isFollowing(isFollowing: boolean) {
    this.#isFollowing = isFollowing;
    this.fit();
  }

  lookFrom(viewpoint: Viewpoint): void {
    this.camera.lookFrom(viewpoint, this.actors[0]?.scene.yaw ?? 0);
    this.fit();
  }

  fit(): void {
    const box = this.#extent();
    if (box.isEmpty()) return;
    this.#pose();
    this.camera.fit(box.translate(this.#followed));
    this.#invalidate();
  }

  /** Draws at once, where all else waits for the screen's next frame. */
  draw(): void {
    cancelAnimationFrame(this.#frame);
    this.#pose();
    this.#stage.prepare(this.camera);
    this.renderer.render(this.#stage.world, this.camera.lens);
    this.#frame = 0;
    this.changed();
  }

  /** To the size that its surface has now. */
  resize(): void {
    const { clientWidth, clientHeight } = this.surface;
    if (!clientWidth || !clientHeight) return;
    this.renderer.setSize(clientWidth, clientHeight);
    this.camera.lens.aspect = clientWidth / clientHeight;
    this.camera.lens.updateProjectionMatrix();
    this.#invalidate();
  }

  /** Pixels from the left and the top of the picture. */
  project(position: Position): { x: number; y: number } {
    this.camera.lens.updateMatrixWorld();
    const { x, y } = vector(position).project(this.camera.lens);
    return { x: ((1 + x) / 2) * this.surface.clientWidth, y: ((1 - y) / 2) * this.surface.clientHeight };
  }

  dispose(): void {
    for (const end of this.#endings) end();
    for (const part of [...this.actors, this.camera, this.#shapes]) part.dispose();
    cancelAnimationFrame(this.#frame);
    if (this.renderer instanceof three.WebGLRenderer) {
      this.renderer.dispose();
      this.renderer.forceContextLoss(); // a browser allows only a few at a time
    }
  }

  #invalidate(): void {
    this.#frame ||= requestAnimationFrame(() => this.draw());
  }

  #travelled(actor: Actor | undefined, time: number): three.Vector3 {
    return actor && this.#isFollowing ? actor.travelled(time) : new three.Vector3();
  }

  /** While the camera follows, a ghost keeps to the first body, or it would soon walk out of the picture. */
  #pose(): void {
    const followed = this.#travelled(this.actors[0], this.#time);
    this.camera.shift(followed.clone().sub(this.#followed));
    this.#followed = followed;
    for (const actor of this.actors) {
      actor.pose(this.#time, this.#look);
      if (this.#layout === "overlaid") {
        actor.group.position.subVectors(followed, this.#travelled(actor, this.#time));
      }
    }
    this.#stage.world.updateMatrixWorld();
  }

  #lineUp(): void {
    const widths = this.actors.map((actor) => actor.extent(0).getSize(new three.Vector3()).x);
    this.actors.forEach(({ group }, place) =>
      group.position.setX(place * (Math.max(...widths) + ROOM_BESIDE))
    );
  }

  /** Of the whole movement, as the camera sees it while it follows. */
  #extent(): three.Box3 {
    const box = new three.Box3().setFromPoints(this.alsoFitted.map(vector));
    for (const actor of this.actors) {
      const { times } = actor.scene;
      const stride = Math.ceil(times.length / TIMES_FITTED);
      for (const time of times.filter((_, frame) => frame % stride === 0 || frame === times.length - 1)) {
        const shift = this.#layout === "beside"
          ? actor.group.position
          : this.#travelled(actor, time).negate();
        box.union(actor.extent(time).translate(shift));
      }
    }
    return box;
  }
}

/** The viewer with its buttons. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Position, Scene } from "../api/types.ts";
import { useChanges } from "../common/store.ts";
import type { Layer } from "./actor.ts";
import { boneFiles } from "./bone_files.ts";
import { type Viewpoint, VIEWPOINTS, ZOOM_STEP } from "./camera.ts";
import type { Clock } from "./clock.ts";
import { Axes, Label } from "./Overlays.tsx";
import { canSaveVideo, savePicture, saveVideo } from "./recording.ts";
import { type Layout, Viewer } from "./viewer.ts";

const LAYERS: Record<Layer, string> = { muscles: "Muscles", forces: "Forces", markers: "Markers" };
const CLICK_PIXELS = 5; // a pointer that moves further is turning the view
const KEYS = "Arrow keys turn it, with Shift they pan, plus and minus zoom, and Home fits it.";

export interface ViewportProps {
  scenes: Scene[];
  /** What saved files are called. */
  name: string;
  clock?: Clock;
  layout?: Layout;
  viewpoint?: Viewpoint;
  /** The camera is fitted anew when this changes. */
  subject?: unknown;
  alsoFitted?: Position[];
  chosenMuscles?: string[];
  onClick?: (viewer: Viewer, event: MouseEvent) => void;
  /** Returns whether it has taken the pointer, which then does not turn the view. */
  onPress?: (viewer: Viewer, event: PointerEvent) => boolean;
  overlay?: (viewer: Viewer) => ComponentChildren;
  /** They stand right under the picture. */
  children?: ComponentChildren;
}

export function Viewport(props: ViewportProps) {
  const { scenes, clock, layout = "overlaid", viewpoint = "Oblique", chosenMuscles = [] } = props;
  const surface = useRef<HTMLDivElement>(null);
  const press = useRef({ x: 0, y: 0 });
  const [viewer, setViewer] = useState<Viewer>();
  const [hidden, setHidden] = useState<Layer[]>([]);
  if (viewer) viewer.alsoFitted = props.alsoFitted ?? [];

  useLayoutEffect(() => {
    const made = new Viewer(surface.current!);
    Object.assign(surface.current!, { viewer: made }); // for tests, and for whoever scripts a picture
    made.camera.lookFrom(viewpoint, scenes[0]?.yaw ?? 0);
    setViewer(made);
    return () => made.dispose();
  }, []);
  useLayoutEffect(() => viewer?.show(scenes, layout), [viewer, scenes.length, ...scenes]);
  useLayoutEffect(() => {
    if (!viewer || !clock) return;
    viewer.time = clock.time;
    return clock.subscribe(() => (viewer.time = clock.time));
  }, [viewer, clock]);
  useLayoutEffect(() => viewer?.fit(), [viewer, scenes.length, props.subject]);
  useLayoutEffect(() => {
    if (viewer) viewer.look = { hidden, chosen: chosenMuscles };
  }, [viewer, hidden, chosenMuscles.join("\n")]);

  function pressed(event: PointerEvent) {
    press.current = { x: event.clientX, y: event.clientY };
    if (event.button === 0 && event.isPrimary && props.onPress?.(viewer!, event)) {
      event.stopImmediatePropagation();
    }
  }

  function clicked(event: MouseEvent) {
    const moved = Math.hypot(event.clientX - press.current.x, event.clientY - press.current.y);
    if (moved < CLICK_PIXELS) props.onClick?.(viewer!, event);
  }

  function typed(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Home") viewer!.fit();
    if (event.key === "Home" || viewer!.camera.press(event)) event.preventDefault();
  }

  return (
    <div class="viewport">
      <div class="picture">
        <div
          class="surface"
          ref={surface}
          tabIndex={0}
          role="img"
          aria-label={`The body in three dimensions. ${KEYS}`}
          onPointerDownCapture={pressed}
          onClick={clicked}
          onKeyDown={typed}
        />
        {viewer && <Axes viewer={viewer} />}
        {viewer && <PropLabels viewer={viewer} />}
        {viewer && props.overlay?.(viewer)}
        {viewer && <CameraButtons viewer={viewer} />}
      </div>
      {props.children}
      {viewer && <Options {...props} viewer={viewer} hidden={hidden} setHidden={setHidden} />}
    </div>
  );
}

function PropLabels({ viewer }: { viewer: Viewer }) {
  useChanges(viewer);
  const labels = viewer.actors.flatMap(({ scene, group }) =>
    scene.props.filter(({ shape }) => shape === "label").map(({ points: [[x, y, z]], text }) => (
      { at: [x + group.position.x, y, z], text }
    ))
  );
  return <>{labels.map(({ at, text }, place) => <Label key={place} viewer={viewer} at={at}>{text}</Label>)}
  </>;
}

function CameraButtons({ viewer }: { viewer: Viewer }) {
  return (
    <div class="camera" role="group" aria-label="Camera">
      {(Object.keys(VIEWPOINTS) as Viewpoint[]).map((name) => (
        <button
          type="button"
          key={name}
          onClick={() => viewer.lookFrom(name)}
        >
          {name}
        </button>
      ))}
      <button type="button" aria-label="Zoom out" onClick={() => viewer.camera.zoom(1 / ZOOM_STEP)}>−</button>
      <button type="button" aria-label="Zoom in" onClick={() => viewer.camera.zoom(ZOOM_STEP)}>+</button>
      <button type="button" onClick={() => viewer.fit()}>Fit</button>
    </div>
  );
}

interface OptionsProps extends ViewportProps {
  viewer: Viewer;
  hidden: Layer[];
  setHidden: (hidden: Layer[]) => void;
}

function Options({ viewer, scenes, name, clock, hidden, setHidden }: OptionsProps) {
  const [isFilming, setFilming] = useState(false);
  const layers = (Object.keys(LAYERS) as Layer[]).filter((layer) => scenes[0]?.[layer].length);
  const moves = clock !== undefined && scenes.some(({ times }) => times.length > 1);
  const toggle = (layer: Layer) =>
    setHidden(hidden.includes(layer) ? hidden.filter((other) => other !== layer) : [...hidden, layer]);

  function film() {
    setFilming(true);
    saveVideo(viewer, clock!, name).finally(() => setFilming(false));
  }

  return (
    <div class="options">
      {layers.map((layer) => (
        <label key={layer}>
          <input type="checkbox" checked={!hidden.includes(layer)} onChange={() => toggle(layer)} />
          {LAYERS[layer]}
        </label>
      ))}
      {moves && scenes[0].follow && (
        <label>
          <input
            type="checkbox"
            defaultChecked
            onChange={(e) => (viewer.isFollowing = e.currentTarget.checked)}
          />
          Follow
        </label>
      )}
      <span class="spacer" />
      <BoneFolder scenes={scenes} />
      <button type="button" onClick={() => savePicture(viewer, name)}>Save picture</button>
      {moves && canSaveVideo(viewer) && (
        <button type="button" disabled={isFilming} onClick={film}>
          {isFilming ? "Filming…" : "Save video"}
        </button>
      )}
    </div>
  );
}

function BoneFolder({ scenes }: { scenes: Scene[] }) {
  useChanges(boneFiles);
  const [isGiven, setGiven] = useState(false);
  const files = new Set(scenes[0]?.bodies.flatMap(({ meshes }) => meshes.map(({ file }) => file)));
  if (!files.size) return null;
  const found = [...files].filter((file) => boneFiles.geometryOf(file)).length;

  function chosen(input: HTMLInputElement) {
    setGiven(true);
    boneFiles.add([...input.files!]);
  }

  return (
    <>
      {(isGiven || found > 0) && found < files.size && (
        <span class="note" role="status">
          {found} of {files.size} bones found
          {boneFiles.unreadable.size > 0 && `; cannot read ${[...boneFiles.unreadable].join(", ")}`}
        </span>
      )}
      <label class="button" title="Show the model's own bones, from OpenSim's Geometry folder">
        Geometry folder…
        <input type="file" {...{ webkitdirectory: true }} onChange={(event) => chosen(event.currentTarget)} />
      </label>
    </>
  );
}

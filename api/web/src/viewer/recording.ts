/** Saving what the viewer shows. */

import { save } from "../common/saving.ts";
import type { Clock } from "./clock.ts";
import type { Viewer } from "./viewer.ts";

const FRAMES_A_SECOND = 30;
const BITS_A_SECOND = 8_000_000;

export function savePicture(viewer: Viewer, name: string): void {
  viewer.draw();
  const picture = viewer.renderer.domElement;
  if (picture instanceof HTMLCanvasElement) {
    picture.toBlob((content) => content && save(content, name, "picture.png"));
  } else {
    const text = new XMLSerializer().serializeToString(picture);
    save(new Blob([text], { type: "image/svg+xml" }), name, "picture.svg");
  }
}

export function canSaveVideo(viewer: Viewer): boolean {
  return viewer.renderer.domElement instanceof HTMLCanvasElement;
}

/** Films the movement while it plays once, at the clock's speed. To pause ends the film there. */
export async function saveVideo(viewer: Viewer, clock: Clock, name: string): Promise<void> {
  const format = MediaRecorder.isTypeSupported("video/webm") ? "webm" : "mp4";
  const stream = (viewer.renderer.domElement as HTMLCanvasElement).captureStream(FRAMES_A_SECOND);
  const recorder = new MediaRecorder(stream, {
    mimeType: `video/${format}`,
    videoBitsPerSecond: BITS_A_SECOND,
  });
  const filmed = new Promise<Blob>((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));

  clock.seek(clock.start);
  recorder.start();
  viewer.draw();
  clock.play();
  await new Promise<void>((resolve) => {
    const unsubscribe = clock.subscribe(() => {
      if (clock.isPlaying && clock.time < clock.end) return;
      unsubscribe();
      resolve();
    });
  });
  clock.pause();
  await new Promise((resolve) => setTimeout(resolve, 5000 / FRAMES_A_SECOND)); // for the last frames to arrive
  recorder.stop();
  save(await filmed, name, `video.${format}`);
}

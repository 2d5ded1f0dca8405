// Shows the height and the map coordinates of the terrain under the pointer.

import { element } from "../dom";
import type { TerrainLocation } from "./terrain";
import { isCoarseTile } from "./tiles";
import type { SceneView } from "./view";

const DEBOUNCE = 40; // milliseconds. A ray cast can take longer than the interval between pointer events.

export function readout(
  view: SceneView,
  formatHeight = (metres: number) => `height ${metres.toFixed(1)} m`,
): HTMLElement {
  const text = element("output", { className: "readout", ariaLabel: "Under the pointer" });
  let timer = 0;
  let pointer: PointerEvent | null = null;
  let lastView = "";
  const update = () => {
    timer = 0;
    const hit = pointer && view.hitAt(pointer);
    const location = hit && view.model?.locationAt(hit.point);
    const caveat = hit && isCoarseTile(hit.object) ? " (approximate)" : "";
    text.value = location ? formatLocation(location, formatHeight(location.height) + caveat) : "";
  };
  const schedule = () => {
    clearTimeout(timer);
    timer = setTimeout(update, DEBOUNCE);
  };
  const onPointer = (event: PointerEvent) => {
    pointer = view.model?.terrains.length && !event.buttons ? event : null;
    schedule();
  };
  view.stage.canvas.addEventListener("pointermove", onPointer);
  view.stage.canvas.addEventListener("pointerup", onPointer);
  view.stage.canvas.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "touch") return; // A touch fires this event after every tap.
    pointer = null;
    update();
  });
  // Whatever is drawn anew may put other ground under the pointer. The old text is hidden while the view moves.
  view.stage.steps.push(() => {
    const currentView = view.stage.camera.matrixWorld.elements.join();
    const hasMoved = currentView !== lastView;
    lastView = currentView;
    if (hasMoved) text.value = "";
    if (pointer && (hasMoved || !timer)) schedule();
  });
  return text;
}

function formatLocation({ degrees, onMap, mapName }: TerrainLocation, height: string): string {
  const parts = [height];
  if (onMap) parts.push(`x ${onMap[0].toFixed(1)}, y ${onMap[1].toFixed(1)} ${mapName ?? ""}`.trim());
  if (degrees) {
    const [east, north] = degrees;
    const angle = (value: number, letters: string) => `${Math.abs(value).toFixed(5)}° ${letters[Number(value < 0)]}`;
    parts.push(`${angle(north, "NS")}, ${angle(east, "EW")}`);
  }
  return parts.join(" · ");
}

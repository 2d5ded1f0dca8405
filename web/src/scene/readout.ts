// The height and the map position under the pointer.

import { element } from "../dom";
import type { Spot } from "./terrain";
import type { SceneView } from "./view";

const SETTLING = 40; // milliseconds. Finding the point can take longer than the pointer's next move.

export function readout(view: SceneView): HTMLElement {
  const text = element("output", { className: "readout", ariaLabel: "Under the pointer" });
  let timer = 0;
  const tell = (event: PointerEvent) => {
    const hit = view.hitAt(event);
    const spot = hit && view.model?.terrains.map((terrain) => terrain.spotAt(hit.point)).find(Boolean);
    text.value = spot ? described(spot) : "";
  };
  const onPointer = (event: PointerEvent) => {
    clearTimeout(timer);
    if (view.model?.terrains.length && !event.buttons) timer = setTimeout(tell, SETTLING, event);
  };
  view.stage.canvas.addEventListener("pointermove", onPointer);
  view.stage.canvas.addEventListener("pointerup", onPointer);
  view.stage.canvas.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "touch") return; // A finger leaves after each tap.
    clearTimeout(timer);
    text.value = "";
  });
  return text;
}

function described({ height, degrees, onMap, mapName }: Spot): string {
  const parts = [`height ${height.toFixed(1)} m`];
  if (onMap) parts.push(`x ${onMap[0].toFixed(1)}, y ${onMap[1].toFixed(1)} ${mapName ?? ""}`.trim());
  if (degrees) {
    const [east, north] = degrees;
    const angle = (value: number, letters: string) => `${Math.abs(value).toFixed(5)}° ${letters[Number(value < 0)]}`;
    parts.push(`${angle(north, "NS")}, ${angle(east, "EW")}`);
  }
  return parts.join(" · ");
}

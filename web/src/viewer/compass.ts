// Turns a globe eight ways, by buttons or by the digits round 5 on a keypad.

import { button, element, isTyping } from "../dom";
import type { SceneView } from "../scene/view";

/** The key, its arrow, and the way that the ground moves across and up the screen. */
const WAYS: [string, string, number, number][] = [
  ["7", "↖", -1, 1],
  ["8", "↑", 0, 1],
  ["9", "↗", 1, 1],
  ["4", "←", -1, 0],
  ["6", "→", 1, 0],
  ["1", "↙", -1, -1],
  ["2", "↓", 0, -1],
  ["3", "↘", 1, -1],
];

export function compass({ navigation, stage }: SceneView): HTMLElement {
  const pad = element("div", { className: "compass", hidden: true });
  for (const [, arrow, across, up] of WAYS) {
    const key = button(arrow, () => navigation.turn(across, up), `Turn ${arrow}`);
    key.style.gridArea = `${2 - up} / ${2 + across}`;
    pad.append(key);
  }
  document.addEventListener("keydown", (event) => {
    const way = WAYS.find(([digit]) => event.key === digit || event.code === `Numpad${digit}`);
    if (way && !isTyping(event) && !event.ctrlKey && !event.metaKey) navigation.turn(way[2], way[3]);
  });
  stage.steps.push(() => {
    pad.hidden = !navigation.canTurn;
  });
  return pad;
}

// The label page: the map on one side, and its terrain on the other.

import { showError } from "../banner";
import { button, element, isTyping, svg } from "../dom";
import { freeKeysAfterClicks } from "../focus";
import { exaggeration } from "../scene/exaggeration";
import { readout } from "../scene/readout";
import { SceneView } from "../scene/view";
import { ask } from "../server";
import { adviceFor } from "./advice";
import { marksOf } from "./marks";
import { SettingsPanel } from "./settings";
import { Sheet } from "./sheet";
import { TOOLS, type Tool, Tools } from "./tools";
import { type State, Work } from "./work";

/** With no WebGL, the map can still be labelled. */
function terrainIn(host: HTMLElement): SceneView | null {
  try {
    const view = new SceneView(host);
    host.append(element("div", { className: "facts" }, readout(view)));
    return view;
  } catch (error) {
    host.append((error as Error).message);
    return null;
  }
}

async function main(): Promise<void> {
  const work = new Work(await ask<State>("state"));
  const sheet = new Sheet();
  const marks = svg("svg", { class: "marks" });
  sheet.window.append(marks);
  const tools = new Tools(sheet, work);
  const toolButtons = Object.entries(TOOLS).map(([tool, [name]]) => ({
    tool,
    key: button(name, () => tools.choose(tool as Tool)),
  }));
  const undo = button("Undo", () => work.undo());
  const bar = element("header", {}, element("h1", {}, document.title), ...toolButtons.map(({ key }) => key));
  bar.append(
    undo,
    button("Fit", () => sheet.fit()),
  );
  const advice = element("p", { className: "advice", ariaLive: "polite" });
  const host = element("div", { className: "terrain" });
  const side = element("aside", {}, host);
  const page = element("div", { className: "label" }, bar, advice, sheet.window, side);
  document.body.append(page);
  const view = terrainIn(host);
  const settings = new SettingsPanel(work, view ? exaggeration(view) : element("span"));
  side.append(settings.panel);
  const emptiness = element("p", { className: "empty" }, "The terrain comes here once the lines have heights.");
  if (view) host.append(emptiness);

  const drawMarks = () => marks.replaceChildren(...marksOf(sheet, work, tools.sketch));
  const refresh = () => {
    const { text, isWrong = false } = adviceFor(work, tools.tool);
    if (advice.textContent !== text) advice.textContent = text;
    advice.classList.toggle("wrong", isWrong);
    for (const { tool, key } of toolButtons) key.ariaPressed = String(tool === tools.tool);
    undo.disabled = !work.canUndo;
    page.ariaBusy = String(work.isBusy);
    settings.refresh();
    drawMarks();
  };
  sheet.onMove = () => {
    drawMarks();
    tools.prompt.keepInSight();
  };
  work.onChange = tools.onChange = refresh;
  work.onReading = async ({ lines, terrain }) => {
    sheet.lines.hidden = !lines;
    if (lines) sheet.lines.src = lines;
    emptiness.hidden = Boolean(terrain);
    if (view) view.world.visible = Boolean(terrain);
    await Promise.all([terrain && view?.show(terrain), lines && sheet.lines.decode()]);
    await view?.stage.drawn();
  };
  freeKeysAfterClicks();
  document.addEventListener("keydown", (event) => {
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !isTyping(event)) work.undo();
  });

  await sheet.picture.decode();
  sheet.fit();
  refresh();
  await work.follow();
}

main().catch(showError);

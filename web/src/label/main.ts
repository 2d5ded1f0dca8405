// Builds the labelling page, which shows the map on one side and its terrain on the other.

import { showError } from "../banner";
import { button, element, isTyping, svg } from "../dom";
import { freeKeysAfterClicks } from "../focus";
import { exaggeration } from "../scene/exaggeration";
import { readout } from "../scene/readout";
import { SceneView } from "../scene/view";
import { ask } from "../server";
import { Advice } from "./advice";
import { Downloads } from "./downloads";
import { EditList } from "./edits";
import { Labelling, type State } from "./labelling";
import { marksOf } from "./marks";
import { SettingsPanel } from "./settings";
import { Sheet } from "./sheet";
import { TOOLS, type Tool, Tools } from "./tools";

/** Creates the 3D view, or returns null if WebGL is unavailable. The map can still be labelled without it. */
function createTerrainView(host: HTMLElement, labelling: Labelling): SceneView | null {
  const formatHeight = (metres: number) => {
    const { unit, reading } = labelling;
    const [name, sign] = reading?.isDepth ? ["depth", -1] : ["height", 1];
    return `${name} ${((sign * metres) / unit.metres).toFixed(1)} ${unit.symbol}`;
  };
  try {
    const view = new SceneView(host);
    host.append(element("div", { className: "facts" }, readout(view, formatHeight)));
    return view;
  } catch (error) {
    host.append((error as Error).message);
    return null;
  }
}

async function main(): Promise<void> {
  const labelling = new Labelling(await ask<State>("state"));
  const sheet = new Sheet();
  const marks = svg("svg", { class: "marks" });
  sheet.window.append(marks);
  const tools = new Tools(sheet, labelling);
  const toolButtons = Object.entries(TOOLS).map(([tool, [name]]) => ({
    tool,
    control: button(name, () => tools.choose(tool as Tool)),
  }));
  const undo = button("Undo", () => labelling.undo());
  const bar = element("header", {}, element("h1", {}, document.title), ...toolButtons.map(({ control }) => control));
  bar.append(
    undo,
    button("Fit", () => sheet.fit()),
  );
  const advice = new Advice(labelling, tools);
  const host = element("div", { className: "terrain" });
  const side = element("aside", {}, host);
  const page = element("div", { className: "label" }, bar, advice.bar, sheet.window, side);
  document.body.append(page);
  const view = createTerrainView(host, labelling);
  const settings = new SettingsPanel(labelling);
  const edits = new EditList(labelling);
  const downloads = new Downloads(labelling, () => view?.world.scale.y ?? 1);
  const controls = [downloads.row, view ? exaggeration(view) : "", edits.list, settings.panel];
  side.append(element("div", { className: "settings" }, ...controls));
  const placeholder = element("p", { className: "empty" }, "The terrain appears here once the lines have heights.");
  if (view) host.append(placeholder);

  const drawMarks = () => marks.replaceChildren(...marksOf(sheet, labelling, tools.sketch));
  const refresh = () => {
    for (const { tool, control } of toolButtons) control.ariaPressed = String(tool === tools.tool);
    undo.disabled = !labelling.canUndo;
    page.ariaBusy = String(labelling.isBusy);
    for (const part of [advice, settings, edits, downloads]) part.refresh();
    drawMarks();
  };
  sheet.onMove = () => {
    drawMarks();
    tools.prompt.keepInView();
  };
  labelling.onChange = tools.onChange = refresh;
  labelling.onReading = async ({ lines, terrain }) => {
    sheet.lines.hidden = !lines;
    if (lines) sheet.lines.src = lines;
    placeholder.hidden = Boolean(terrain);
    if (view) view.world.visible = Boolean(terrain);
    await Promise.all([terrain && view?.show(terrain), lines && sheet.lines.decode()]);
    await view?.stage.drawn();
  };
  freeKeysAfterClicks();
  document.addEventListener("keydown", (event) => {
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !isTyping(event)) labelling.undo();
  });

  await sheet.image.decode();
  sheet.fit();
  refresh();
  await labelling.poll();
}

main().catch(showError);

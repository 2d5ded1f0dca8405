// What to do next.

import { TOOLS, type Tool } from "./tools";
import type { Work } from "./work";

export interface Advice {
  text: string;
  isWrong?: boolean;
}

const PICKING = "Click a line and type its height, or drag uphill to number all the lines on the way.";

/** Another tool's use is told, but never in the place of what has gone wrong. */
export function adviceFor(work: Work, tool: Tool): Advice {
  const next = nextStep(work);
  if (tool === "height") return next;
  const [, use] = TOOLS[tool];
  const isBlocked = !work.reading?.terrain || work.reading.objection;
  return next.isWrong && isBlocked ? { text: `${next.text} ${use}`, isWrong: true } : { text: use };
}

function nextStep({ state, reading }: Work): Advice {
  if (!reading) return { text: "Finding the lines…" };
  const { trouble, terrain, suspects = [], rings = [], doubt = 0 } = reading;
  if (!reading.lines)
    return {
      text: `No contour lines were found${state.settings.crop || state.settings.ink ? ". Undo the crop or the ink" : ""}.`,
      isWrong: true,
    };
  if (suspects.length) {
    const heights = suspects.map((pick) => pick[2]).join(", ");
    const why = trouble ? ` (${plain(trouble)})` : "";
    return {
      text: `The lines round it rule out the height in red, ${heights}. Click it to change or remove it.${why}`,
      isWrong: true,
    };
  }
  const isShortOfFacts = trouble?.startsWith("needs ");
  if (!terrain && !state.picks.length && isShortOfFacts)
    return { text: `Too few heights could be read on this map. ${PICKING} The rings are good places.` };
  if (!terrain && state.picks.length && !state.settings.interval)
    return { text: "Give the interval, or the height of another line." };
  if (!terrain) {
    const why = trouble ? `: ${isShortOfFacts ? "it " : ""}${plain(trouble)}` : "";
    return { text: `The map gives no terrain${why}.`, isWrong: true };
  }
  if (reading.objection && !reading.objection.startsWith("needs "))
    return { text: `Check this before you download: ${plain(reading.objection)}.`, isWrong: true };
  if (reading.objection) return { text: `Too few heights could be read on this map. ${PICKING}` };
  if (rings.length) {
    const share = Math.max(1, Math.round(100 * doubt));
    return {
      text: `${share}% of the ground, in magenta, is not settled. Click the line in a ring and type its height; or, if it has one, click just beside it and give the ground's.`,
    };
  }
  if (!reading.hasPlace && !state.settings.pixel_size) {
    return {
      text: "The heights are settled. Now choose the tool Scale, and click two points whose distance you know.",
    };
  }
  return { text: "All is settled. Check the interval and the unit, and download the terrain." };
}

/** Without the marks round an option's name. */
function plain(message: string): string {
  return message.replaceAll("`", "");
}

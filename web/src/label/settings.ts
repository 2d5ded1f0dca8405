// Shows the unit, the interval and the scale that are in use and where each came from, and lets the user change them.

import { element, labelled, select } from "../dom";
import { parsePositive, rounded, typeable, type Unit } from "../numbers";
import { clearError, reportError } from "./errors";
import type { Labelling } from "./labelling";
import { numberField } from "./prompt";

const SIGNS: [string, string][] = [
  ["", ""],
  ["false", "heights"],
  ["true", "depths"],
];
const UNITS: [string, string][] = [
  ["", ""],
  ["m", "metres"],
  ["ft", "feet"],
  ["fathom", "fathoms"],
];

export class SettingsPanel {
  readonly panel = element("div", { className: "found" });
  private readonly rows = {
    depths: row(
      "Numbers are",
      select(SIGNS, (sign) => this.labelling.change({ set: { depths: sign ? sign === "true" : null } })),
    ),
    height_unit: row(
      "Heights in",
      select(UNITS, (unit) => this.labelling.change({ set: { height_unit: unit || null } })),
    ),
    interval: row("Interval", numberField()),
    pixel_size: row("Pixel size", numberField()),
  };
  private readonly status = element("p", { role: "status" });
  private readonly notes = element("p");

  constructor(private readonly labelling: Labelling) {
    for (const name of ["interval", "pixel_size"] as const)
      this.rows[name].control.onchange = () => this.setNumber(name);
    this.panel.append(...Object.values(this.rows).map(({ line }) => line), this.notes, this.status);
  }

  refresh(): void {
    const { state, reading, isBusy } = this.labelling;
    this.status.textContent = isBusy ? "Working…" : state.savedIn ? `Saved in ${state.savedIn}` : "Nothing to save yet";
    if (!reading || isBusy) return;
    const { settings } = state;
    const { found, unit, summary, notes } = reading;
    this.notes.textContent = [summary, ...notes].filter(Boolean).join("\n");
    for (const name of ["depths", "height_unit"] as const) {
      const { control, source } = this.rows[name];
      const value = `${settings[name] ?? ""}`;
      control.options[0]?.replaceChildren(value ? "as on the map" : found[name].value);
      if (![...control.options].some((option) => option.value === value)) control.add(new Option(value));
      control.value = value;
      source.textContent = value ? "" : found[name].source;
    }
    for (const name of ["interval", "pixel_size"] as const) {
      const { control, source } = this.rows[name];
      const shown = (value: number | null) => (value ? Number(rounded(value / storedPerUnit(name, unit), 6)) : null);
      if (control !== document.activeElement) control.value = typeable(shown(settings[name]));
      control.placeholder = `${shown(found[name].value) ?? ""}`;
      source.textContent = settings[name] ? unit.symbol : `${unit.symbol}, ${found[name].source}`;
    }
  }

  private setNumber(name: "interval" | "pixel_size"): void {
    const typed = this.rows[name].control.value;
    const { unit, set } = this.labelling.unitFor(name === "interval" ? typed : "");
    clearError("action");
    try {
      const value = typed.trim() ? parsePositive(typed, unit) * storedPerUnit(name, unit) : null;
      this.labelling.change({ set: { ...set, [name]: value && Number(value.toPrecision(10)) } });
    } catch (error) {
      reportError("action", error);
    }
  }
}

function row<Control extends HTMLElement>(name: string, control: Control) {
  const source = element("small");
  return { control, source, line: element("div", { className: "row" }, labelled(name, control), source) };
}

/** Returns the factor from the map's unit to the saved value. The pixel size is saved in metres. */
function storedPerUnit(name: "interval" | "pixel_size", unit: Unit): number {
  return name === "pixel_size" ? unit.metres : 1;
}

// Parses numbers that the user types, and formats numbers for display.

const GROUPED = /^[-+]?[1-9]\d{0,2}(?<mark>[,.])\d{3}(?:(?:\k<mark>\d{3})+(?:[,.]\d+)?|(?!\k<mark>)[,.]\d+)$/;
const AMBIGUOUS = /^[-+]?[1-9]\d{0,2}[,.]\d{3}$/;
const PLAIN = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;
const SUFFIX = /(?<=[\d.,])\s*(?<name>[a-z'’′]+)\.?\s*$/i;

export interface Unit {
  symbol: string;
  metres: number;
}

export const METRE: Unit = { symbol: "m", metres: 1 };
const FOOT: Unit = { symbol: "ft", metres: 0.3048 };
const SPELLINGS: [RegExp, Unit][] = [
  [/^(m|met(re|er)s?)$/i, METRE],
  [/^(ft|foot|feet|['’′])$/i, FOOT],
  [/^fathoms?$/i, { symbol: "fathom", metres: 1.8288 }],
  [/^km$/i, { symbol: "km", metres: 1000 }],
  [/^(mi|miles?)$/i, { symbol: "mi", metres: 1609.344 }],
];

export function unitNamed(name: string): Unit | undefined {
  return SPELLINGS.find(([spelling]) => spelling.test(name))?.[1];
}

/** Returns the unit that is typed after a number, as in "1200 m" or "1200'". */
export function typedUnit(typed: string): Unit | undefined {
  return unitNamed(SUFFIX.exec(typed)?.groups?.name ?? "");
}

/** Parses a length and returns it in `unit`, which is also the default. Throws if it is invalid or ambiguous. */
export function parseLength(typed: string, unit: Unit): number {
  const given = typedUnit(typed);
  if (!given) return parseNumber(typed);
  return Number(((parseNumber(typed.replace(SUFFIX, "")) * given.metres) / unit.metres).toPrecision(10));
}

export function parsePositive(typed: string, unit: Unit): number {
  const number = parseLength(typed, unit);
  if (number <= 0) throw new Error(`The value must be greater than 0, but is “${typed}”.`);
  return number;
}

/** Parses a number with a decimal point or comma. */
function parseNumber(typed: string): number {
  let text = typed
    .normalize("NFKC")
    .trim()
    .replace(/(?<=\d)[\s'’](?=\d{3}(?!\d))|(?<=^[-+−–])\s+/g, "")
    .replace(/[−–]/g, "-");
  if (!text) throw new Error("Type a number.");
  if (AMBIGUOUS.test(text)) {
    const fraction = typeable(Number(text.replace(",", ".")));
    throw new Error(`${text} is ambiguous. Type ${text.replace(/[,.]/, "")} or ${fraction}.`);
  }
  const thousands = GROUPED.exec(text)?.groups?.mark;
  text = (thousands ? text.replaceAll(thousands, "") : text).replace(",", ".");
  if (!PLAIN.test(text) || !Number.isFinite(Number(text))) throw new Error(`“${typed}” is not a number.`);
  return Number(text);
}

/** Formats a number for a text field. A trailing zero keeps a number such as 1.125 from being ambiguous. */
export function typeable(number: number | null): string {
  const text = `${number ?? ""}`;
  return AMBIGUOUS.test(text) ? `${text}0` : text;
}

/** Formats a number to `digits` significant digits, but never rounds away digits before the decimal point. */
export function rounded(number: number, digits = 5): string {
  return String(Math.abs(number) >= 10 ** digits ? Math.round(number) : Number(number.toPrecision(digits)));
}

/** Formats lengths that are given in metres, using the unit that suits the longest. */
export function lengths(...metres: number[]): string {
  const longest = Math.max(...metres);
  const [unit, size] = longest >= 10_000 ? ["km", 1000] : longest >= 0.1 || !longest ? ["m", 1] : ["mm", 0.001];
  return `${dimensions(metres.map((length) => length / size))} ${unit}`;
}

/** Formats lengths from a file that does not state its unit. */
export function unitless(...values: number[]): string {
  return `${dimensions(values)} units`;
}

function dimensions(values: number[]): string {
  const noise = Math.max(...values) * 1e-9;
  return values.map((value) => rounded(value < noise ? 0 : value, 4)).join(" × ");
}

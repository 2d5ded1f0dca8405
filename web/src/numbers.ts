// Parses numbers that the user types, and formats numbers for display.

const GROUPED = /^[-+]?[1-9]\d{0,2}(?<mark>[,.])\d{3}(?:(?:\k<mark>\d{3})+(?:[,.]\d+)?|(?!\k<mark>)[,.]\d+)$/;
const AMBIGUOUS = /^[-+]?[1-9]\d{0,2},\d{3}$/;
const PLAIN = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;

/** Parses a number with a decimal point or comma. Throws if the text is not a number, or is ambiguous. */
export function parseNumber(typed: string): number {
  let text = typed
    .normalize("NFKC")
    .trim()
    .replace(/(?<=\d)[\s'’](?=\d{3}(?!\d))|(?<=^[-+−–])\s+/g, "")
    .replace(/[−–]/g, "-");
  if (!text) throw new Error("Type a number.");
  if (AMBIGUOUS.test(text)) {
    throw new Error(`${text} is ambiguous. Type ${text.replace(",", "")} or ${Number(text.replace(",", "."))}.`);
  }
  const thousands = GROUPED.exec(text)?.groups?.mark;
  text = (thousands ? text.replaceAll(thousands, "") : text).replace(",", ".");
  if (!PLAIN.test(text) || !Number.isFinite(Number(text))) throw new Error(`“${typed}” is not a number.`);
  return Number(text);
}

export function parsePositive(typed: string): number {
  const number = parseNumber(typed);
  if (number <= 0) throw new Error(`The value must be greater than 0, but is “${typed}”.`);
  return number;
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

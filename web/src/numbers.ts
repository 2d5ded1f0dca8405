// Numbers as people type and read them.

const GROUPED = /^[-+]?[1-9]\d{0,2}(?<mark>[,.])\d{3}(?:(?:\k<mark>\d{3})+(?:[,.]\d+)?|(?!\k<mark>)[,.]\d+)$/;
const AMBIGUOUS = /^[-+]?[1-9]\d{0,2},\d{3}$/;
const PLAIN = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;

/** With either decimal mark. It throws where the text is no number, or could be two. */
export function parseNumber(typed: string): number {
  let text = typed
    .normalize("NFKC")
    .trim()
    .replace(/(?<=\d)[\s'’](?=\d{3}(?!\d))|(?<=^[-+−–])\s+/g, "")
    .replace(/[−–]/g, "-");
  if (!text) throw new Error("Type a number.");
  if (AMBIGUOUS.test(text)) {
    throw new Error(`Is ${text} meant as ${text.replace(",", "")} or as ${Number(text.replace(",", "."))}? Type that.`);
  }
  const thousands = GROUPED.exec(text)?.groups?.mark;
  text = (thousands ? text.replaceAll(thousands, "") : text).replace(",", ".");
  if (!PLAIN.test(text) || !Number.isFinite(Number(text))) throw new Error(`“${typed}” is not a number.`);
  return Number(text);
}

export function parsePositive(typed: string): number {
  const number = parseNumber(typed);
  if (number <= 0) throw new Error(`It must be more than 0, and “${typed}” is not.`);
  return number;
}

/** To so many significant digits, and never fewer than its whole ones. */
export function rounded(number: number, digits = 5): string {
  return String(Math.abs(number) >= 10 ** digits ? Math.round(number) : Number(number.toPrecision(digits)));
}

/** Lengths in metres, in the unit that suits the longest. */
export function lengths(...metres: number[]): string {
  const longest = Math.max(...metres);
  const [unit, size] = longest >= 10_000 ? ["km", 1000] : longest >= 0.1 || !longest ? ["m", 1] : ["mm", 0.001];
  return `${metres.map((length) => rounded(length < longest * 1e-9 ? 0 : length / size, 4)).join(" × ")} ${unit}`;
}

// Keeps each error in the banner for as long as its cause lasts.

import { showError } from "../banner";

/** The user's latest action, the latest reading of the map, or the server and its pipeline file. */
type Cause = "action" | "reading" | "server";

const errors = new Map<Cause, string>();

export function reportError(cause: Cause, error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  if (errors.get(cause) === message) return; // The user may have closed the banner.
  errors.set(cause, message);
  showCurrent();
}

/** Removes the error of a cause that has gone. Returns whether there was one. */
export function clearError(cause: Cause): boolean {
  const existed = errors.delete(cause);
  if (existed) showCurrent();
  return existed;
}

function showCurrent(): void {
  showError(errors.get("server") ?? errors.get("action") ?? errors.get("reading") ?? "");
}

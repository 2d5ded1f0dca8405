// Shows the scene that a `.html` output contains.

import { showError } from "../banner";
import { type OptionalParts, Viewer } from "./viewer";

export async function showEmbedded(optional: OptionalParts): Promise<void> {
  try {
    await new Viewer(optional).show(JSON.parse(document.getElementById("embedded")?.textContent ?? ""));
  } catch (error) {
    showError(error);
  }
}

// The viewer: `scenec view`, and the `.html` output.

import { showError } from "../banner";
import { element, pause } from "../dom";
import type { Manifest } from "../scene/manifest";
import { get } from "../server";
import { Viewer } from "./viewer";

const ASK_EVERY = 400; // milliseconds

interface Status {
  version: number;
  error: string;
}

async function followServer(viewer: Viewer): Promise<void> {
  let known: Status = { version: 0, error: "" };
  for (; ; await pause(ASK_EVERY)) {
    const status = await get<Status>("status.json");
    const isNew = status.version !== known.version;
    if (isNew || status.error !== known.error) showError(status.error);
    known = status;
    if (isNew)
      await get<Manifest>(`${status.version}/view.json`)
        .then((next) => viewer.show(next))
        .catch(showError);
  }
}

async function main(): Promise<void> {
  const page = element("div", { className: "viewer", ariaBusy: "true" });
  document.body.append(page);
  const viewer = new Viewer(page);
  const given: Manifest | null = JSON.parse(document.getElementById("given")?.textContent ?? "null");
  await (given ? viewer.show(given) : followServer(viewer));
}

main().catch(showError);

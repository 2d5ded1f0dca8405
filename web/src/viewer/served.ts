// The entry point of `scenec view`, which shows each version of the scene that the server publishes.

import { TilesRenderer } from "3d-tiles-renderer/three";
import { showError } from "../banner";
import { pause } from "../dom";
import type { Manifest } from "../scene/manifest";
import { get } from "../server";
import { WorldRunner } from "../world/runner";
import { Viewer } from "./viewer";

const POLL_INTERVAL = 400; // milliseconds

interface Status {
  version: number;
  error: string;
}

async function followServer(): Promise<void> {
  const viewer = new Viewer({ TilesRenderer, WorldRunner });
  let known: Status = { version: 0, error: "" };
  for (; ; await pause(POLL_INTERVAL)) {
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

followServer().catch(showError);

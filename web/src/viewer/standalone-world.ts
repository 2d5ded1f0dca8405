// The entry point of a `.html` output that has a world to run.

import { WorldRunner } from "../world/runner";
import { showEmbedded } from "./embedded";

showEmbedded({ WorldRunner });

// The entry point of a `.html` output whose scene has no behaviour.

import { showEmbedded } from "./embedded";

showEmbedded({});

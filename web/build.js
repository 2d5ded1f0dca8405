// Bundles the viewer, the labelling page and the frame that runs worlds. Usage: node build.js [FOLDER]
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { saveXite, XITE_LICENCES } from "./save-xite.js";

const folder = process.argv[2] ?? "../core/scenec/browser/built";
const bundled = ["three", "3d-tiles-renderer"].map((name) => [name, `node_modules/${name}/LICENSE`]);
const licences = [...bundled, ...Object.entries(XITE_LICENCES)].map(
  ([name, file]) => `${name}\n\n${readFileSync(file, "utf8")}`,
);
// An exported page is distributed alone, so it names its libraries. The full licences are in the Python package.
const notice = `/*! Contains three.js, (c) three.js authors, under the MIT licence. It may contain 3d-tiles-renderer,
(c) California Institute of Technology, under the Apache License 2.0 (apache.org/licenses/LICENSE-2.0). */`;
const frameNotice = `/*! This page contains X_ITE, (c) Holger Seelig and other contributors, under the MIT licence. It may
contain the font Droid Serif, under the Apache License 2.0, and the Ubuntu fonts, under the Ubuntu Font Licence 1.0. */`;
const settings = { outdir: folder, bundle: true, minify: true, format: "esm", target: "es2022", logLevel: "warning" };

rmSync(folder, { recursive: true, force: true });
await build({
  ...settings,
  entryPoints: {
    label: "src/label/main.ts",
    served: "src/viewer/served.ts",
    standalone: "src/viewer/standalone.ts",
    "standalone-world": "src/viewer/standalone-world.ts",
    style: "src/style.css",
    world: "src/world/world.css",
  },
  banner: { js: notice },
});
await build({ ...settings, entryPoints: { frame: "src/world/frame/main.ts" }, banner: { js: frameNotice } });
saveXite(`${folder}/x_ite`);
writeFileSync(`${folder}/LICENSES.txt`, licences.join("\n\n"));

// Saves the parts of X_ITE, each gzipped, with an index that says which worlds need each part.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";

const DIST = "node_modules/x_ite/dist";
const ALWAYS = ["x_ite.min.js", "x_ite.css", "assets/lib/mikktspace_bg.wasm", "assets/linetype/linetypes.png"];
/** The components that each component builds on, as X_ITE's SupportedComponents declares them. */
const DEPENDENCIES = {
  Layout: ["Text"],
  Picking: ["RigidBodyPhysics"],
  VolumeRendering: ["CADGeometry", "Texturing3D"],
};
/** Geometry3D is also in the core, X_ITE does not support Annotation, and the frame may not use WebXR. */
const UNUSED_COMPONENTS = ["Annotation", "Geometry3D", "WebXR"];
/** The font files of each family, for the styles in STYLES. */
const FONTS = {
  SERIF: ["Droid/DroidSerif-", "Regular", "Bold", "Italic", "BoldItalic"],
  SANS: ["Ubuntu/Ubuntu-", "R", "B", "RI", "BI"],
  TYPEWRITER: ["Ubuntu/UbuntuMono-", "R", "B", "RI", "BI"],
};
const STYLES = ["PLAIN", "BOLD", "ITALIC", "BOLDITALIC"];

export const XITE_LICENCES = {
  x_ite: `${DIST}/LICENSE.md`,
  "Droid Serif, in x_ite": `${DIST}/assets/fonts/Droid/DroidSerif Apache License.txt`,
  "Ubuntu and Ubuntu Mono, in x_ite": `${DIST}/assets/fonts/Ubuntu/Ubuntu LICENCE.txt`,
};

/** Returns the node types that need each component. A component comes after those that it builds on. */
function componentUsers() {
  const names = readdirSync(`${DIST}/assets/components`)
    .flatMap((file) => file.match(/^(\w+)Component\.js$/)?.[1] ?? [])
    .filter((name) => !UNUSED_COMPONENTS.includes(name));
  const users = {};
  for (const name of new Set([...Object.values(DEPENDENCIES).flat(), ...names])) {
    const source = readFileSync(`${DIST}/assets/components/${name}Component.js`, "utf8");
    users[name] = [...source.matchAll(/getStaticProperties \("(?!X3D)(\w+)"/g)].map((found) => found[1]);
    if (!users[name].length) throw new Error(`No node types were found in X_ITE's ${name} component.`);
    for (const dependency of DEPENDENCIES[name] ?? []) users[dependency].push(...users[name]);
  }
  users.X_ITE.push("StaticGroup"); // It draws repeated shapes with that component's InstancedShape.
  return users;
}

/** Returns each part's conditions. A condition is a list of words, of which the world's text must contain one. */
function conditions() {
  const users = componentUsers();
  const parts = Object.fromEntries(ALWAYS.map((name) => [name, []]));
  for (const [name, types] of Object.entries(users)) parts[`assets/components/${name}Component.min.js`] = [types];
  parts["assets/lib/woff2_decoder.js"] = [users.Text];
  for (const [family, [prefix, ...faces]] of Object.entries(FONTS)) {
    for (const [number, face] of faces.entries()) {
      const choices = [family, STYLES[number]].filter((word) => word !== "SERIF" && word !== "PLAIN");
      parts[`assets/fonts/${prefix}${face}.woff2`] = [users.Text, ...choices.map((word) => [word])];
    }
  }
  parts["assets/lib/lut_ggx.png"] = [["EnvironmentLight"]];
  for (const table of ["charlie", "sheen_E"]) parts[`assets/lib/lut_${table}.png`] = [["SheenMaterialExtension"]];
  for (const file of readdirSync(`${DIST}/assets/hatching`)) parts[`assets/hatching/${file}`] = [["FillProperties"]];
  return parts;
}

/** Reads a part. The style sheet loses the icons of X_ITE's menus, which are switched off but would be requested. */
function contentOf(name) {
  const content = readFileSync(`${DIST}/${name}`);
  return name.endsWith(".css") ? content.toString().replace(/url\([^)]*\)/g, "none") : content;
}

export function saveXite(folder) {
  const parts = conditions();
  for (const name of Object.keys(parts)) {
    mkdirSync(dirname(`${folder}/${name}`), { recursive: true });
    writeFileSync(`${folder}/${name}.gz`, gzipSync(contentOf(name)));
  }
  writeFileSync(`${folder}/index.json`, JSON.stringify(parts));
}

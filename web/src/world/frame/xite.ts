// Loads X_ITE from the page's files, and adapts it to the sandbox. Its own typings omit the internals used here.

import { type Files, PLAYER_FOLDER } from "./files";

const CORE = "x_ite.min.js";

type Vector = Record<"x" | "y" | "z", number>;

interface Box {
  center: Vector;
  size: Vector;
}

export interface Viewpoint {
  _position: Vector;
  getDescriptions(): string[];
  getName(): string;
  viewAll(bounds: Box): void;
}

export interface Layer {
  defaultViewpoint: Viewpoint;
  getViewpoint(): Viewpoint;
  /** Returns the viewpoints that have a description. */
  getUserViewpoints(): Viewpoint[];
  /** Returns all the viewpoints. The first is the default one. */
  getViewpoints(): { get(): Viewpoint[] };
  getBBox(result: Box): Box;
}

interface Field {
  /** Returns the bits that say whether the field has an initial value, receives events and sends events. */
  getAccessType(): number;
  /** Checks whether IS may connect this field of a PROTO to a node's field that has the given access type. */
  isReference(accessType: number): boolean;
}

export interface Browser {
  _viewer: string;
  getCurrentViewer(): string;
  getActiveLayer(): Layer | null;
  bindViewpoint(layer: Layer, viewpoint: Viewpoint): void;
  viewAll(): void;
  setBrowserOption(name: string, value: boolean): void;
  loadComponents(): Promise<void>;
  loadURL(urls: Iterable<string>): Promise<void>;
}

interface FileLoader {
  ready: boolean;
  getBaseURL(): string;
  loadDocumentAsync(url: string): Promise<void>;
  /** The callbacks receive a scene, a viewpoint's name, and a web page. Only Anchor and loadURL give the last two. */
  createX3DFromURL(urls: Iterable<string>, parameters: unknown, ...callbacks: unknown[]): void;
}

export interface Xite {
  MFString: new (...items: string[]) => Iterable<string>;
  Vector3: new (x: number, y: number, z: number) => Vector;
  Box3: new () => Box;
  X3DField: { prototype: Field };
  X3DScene: { prototype: { hasComponent(): boolean } };
  X3DBrowser: { prototype: Browser };
  FileLoader: { prototype: FileLoader };
}

/** Evaluates X_ITE's core, and the components among `parts`. */
export async function loadXite(files: Files, parts: string[]): Promise<Xite> {
  const evaluate = async (name: string) => new Function((await files.get(PLAYER_FOLDER + name)?.text()) ?? "")();
  // X_ITE finds its parts from its script's URL, and keeps settings in localStorage, which the sandbox forbids.
  Object.defineProperty(document, "currentScript", { value: { src: PLAYER_FOLDER + CORE } });
  Object.defineProperty(window, "localStorage", { value: {} });
  await evaluate(CORE);
  for (const name of parts.filter((part) => part.startsWith("assets/components/"))) await evaluate(name);
  const xite: Xite = Reflect.get(window, "X3D");
  xite.X3DBrowser.prototype.loadComponents = async () => {};

  // A file that a Script names must be loaded under its stored URL, because its own URLs are relative to that.
  const loader = xite.FileLoader.prototype;
  const { loadDocumentAsync } = loader;
  loader.loadDocumentAsync = function (url) {
    return loadDocumentAsync.call(this, files.locate(url, this.getBaseURL())?.href ?? url);
  };
  return xite;
}

/** Makes X_ITE accept what old browsers did, and what our reader therefore leaves unchanged. */
export function forgiveOldWorlds(xite: Xite): void {
  // X_ITE would reject a whole file in which, for example, `addChildren` or a Box's `size` IS an exposedField.
  xite.X3DField.prototype.isReference = function (accessType) {
    return (this.getAccessType() & accessType) !== 0;
  };
  // The page has the components that the world uses, even if its header does not declare them.
  xite.X3DScene.prototype.hasComponent = () => true;
}

/** Makes Anchors and loadURL call `onLink` instead of navigating, unless they lead to a world in the page. */
export function catchLinks(xite: Xite, files: Files, onLink: (addresses: string[]) => void): void {
  const loader = xite.FileLoader.prototype;
  const { createX3DFromURL } = loader;
  loader.createX3DFromURL = function (urls, parameters, ...callbacks) {
    if (callbacks.length === 1) return createX3DFromURL.call(this, urls, parameters, ...callbacks);
    const addresses = [...urls].map((url) => url.trim()).filter(Boolean);
    const world = addresses.find((url) => /\.(?:wrl|x3d)$/.test(files.locate(url, this.getBaseURL())?.pathname ?? ""));
    // The parameters are dropped, because a `target` would open a window.
    if (world) return createX3DFromURL.call(this, [world], null, ...callbacks);
    this.ready = true; // Otherwise loadURL would wait for a new world.
    if (addresses.length) onLink(addresses);
  };
}

export function createBrowser(antialias: boolean): Browser {
  const canvas = document.createElement("x3d-canvas");
  // The context menu has a link to X_ITE's website, so the page offers the viewpoints and movements instead.
  for (const feature of ["splashScreen", "notifications", "contextMenu"]) canvas.setAttribute(feature, "false");
  canvas.setAttribute("antialiased", String(antialias));
  document.body.append(canvas);
  canvas.focus();
  const browser: Browser = Reflect.get(canvas, "browser");
  browser.setBrowserOption("StraightenHorizon", false); // Otherwise a world with Z up would lie on its side.
  return browser;
}

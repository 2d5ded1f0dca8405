// Loads X_ITE from the page's files, and adapts it to the sandbox. Its own typings omit the internals used here.

import { type Files, PLAYER_FOLDER } from "./files";

const CORE = "x_ite.min.js";

interface Viewpoint {
  getDescriptions(): string[];
}

interface Layer {
  getUserViewpoints(): Viewpoint[];
}

export interface Browser {
  _viewer: string;
  getCurrentViewer(): string;
  getActiveLayer(): Layer | null;
  bindViewpoint(layer: Layer, viewpoint: Viewpoint): void;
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
  return Reflect.get(canvas, "browser");
}

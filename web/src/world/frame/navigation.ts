// Lists a running world's viewpoints, and moves its camera as the page commands.

import type { Command, Navigation } from "../messages";
import type { Browser, Layer, Viewpoint, Xite } from "./xite";

/** The distance and the tangent of the half angle of VRML's default view, which looks along -Z at the origin. */
const DEFAULT_VIEW = { distance: 10, spread: Math.tan(Math.PI / 8) };
const MIN_DEFAULT_SIZE = 1; // metres. A smaller world would be a speck in the default view.

/** Returns the viewpoints to offer. Those without a description are meant to be hidden, unless there are no others. */
function viewpointsOf(layer: Layer | null): Viewpoint[] {
  const described = layer?.getUserViewpoints() ?? [];
  return described.length ? described : [...new Set(layer?.getViewpoints().get().slice(1))];
}

export function describeNavigation(browser: Browser): Navigation {
  const viewpoints = viewpointsOf(browser.getActiveLayer()).map(
    (viewpoint, number) => viewpoint.getDescriptions().join(": ") || viewpoint.getName() || `Camera ${number + 1}`,
  );
  return { kind: "navigation", viewpoints, movement: browser.getCurrentViewer() };
}

export function obey(browser: Browser, command: Command): void {
  const layer = browser.getActiveLayer();
  if (command.kind === "movement") browser._viewer = command.name;
  if (command.kind === "fit") browser.viewAll();
  const viewpoint = command.kind === "viewpoint" && viewpointsOf(layer)[command.number];
  if (layer && viewpoint) browser.bindViewpoint(layer, viewpoint);
}

/** Frames a model that has no viewpoint, unless the default view shows it well. A world to walk in is left alone. */
export function frameIfOutOfView(xite: Xite, browser: Browser): void {
  const layer = browser.getActiveLayer();
  if (!layer || layer.getViewpoint() !== layer.defaultViewpoint || browser.getCurrentViewer() !== "EXAMINE") return;
  const bounds = layer.getBBox(new xite.Box3());
  const { center, size } = bounds;
  if (!(size.x || size.y || size.z)) return; // A Script may still add the shapes.
  // The margin allows for a wide window, and for a model that extends only slightly beyond the view.
  const reach = 2 * DEFAULT_VIEW.spread * (DEFAULT_VIEW.distance - center.z - size.z / 2);
  const extent = Math.max(Math.abs(center.x) + size.x / 2, Math.abs(center.y) + size.y / 2);
  const apparentSize = (Math.max(size.x, size.y) * DEFAULT_VIEW.distance) / (DEFAULT_VIEW.distance - center.z);
  if (extent <= reach && apparentSize >= MIN_DEFAULT_SIZE) return;
  // X_ITE keeps the direction from the model to the camera, so the camera is first put slightly above and to the right.
  layer.defaultViewpoint._position = new xite.Vector3(center.x + 0.4, center.y + 0.35, center.z + 1);
  layer.defaultViewpoint.viewAll(bounds);
}

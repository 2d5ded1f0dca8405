// The entry point of the sandboxed frame, which runs the world that the page sends to it.

import type { Report, Start } from "../messages";
import { Files, WORLD_FOLDER } from "./files";
import { describeNavigation, frameIfOutOfView, obey } from "./navigation";
import { answerRequestsFrom } from "./requests";
import { type Browser, catchLinks, createBrowser, forgiveOldWorlds, loadXite } from "./xite";

const POLL_INTERVAL = 300; // milliseconds
const MAX_WARNING_LENGTH = 600;

type Send = (report: Report) => void;

/** Sends the console's errors and warnings to the page, because X_ITE reports a world's faults only there. */
function forwardConsole(send: Send): void {
  let previous = "";
  for (const level of ["error", "warn"] as const) {
    console[level] = (...parts: unknown[]) => {
      const text = parts.map(String).join(" ").replaceAll(WORLD_FOLDER, "");
      // X_ITE logs an error again after the message that contains it.
      if (!previous.endsWith(text)) send({ kind: "warning", text: text.slice(0, MAX_WARNING_LENGTH) });
      previous = text;
    };
  }
}

/** Reports the viewpoints and the way of moving whenever they change, as Inlines and Scripts can make them do. */
function reportNavigation(browser: Browser, send: Send): void {
  let known = "";
  setInterval(() => {
    const report = describeNavigation(browser);
    if (JSON.stringify(report) !== known) send(report);
    known = JSON.stringify(report);
  }, POLL_INTERVAL);
}

async function run({ world, antialias }: Start, port: MessagePort): Promise<void> {
  const send: Send = (report) => port.postMessage(report);
  forwardConsole(send);
  try {
    const files = await Files.unpack(world);
    answerRequestsFrom(files);
    const xite = await loadXite(files, Object.keys(world.player));
    forgiveOldWorlds(xite);
    catchLinks(xite, files, (addresses) => send({ kind: "link", addresses }));
    const browser = createBrowser(antialias);
    port.onmessage = (event) => obey(browser, event.data);
    reportNavigation(browser, send);
    await browser.loadURL(new xite.MFString(WORLD_FOLDER + world.main)).catch((reason) => {
      // X_ITE rejects with a string if a Script replaces the world while it loads, which is no failure.
      if (reason instanceof Error) throw reason;
    });
    frameIfOutOfView(xite, browser);
    send({ kind: "started" });
  } catch (error) {
    console.error(error);
    send({ kind: "failed" });
  }
}

// No policy stops WebRTC from sending packets. A nested frame can run only this script, so it loses WebRTC too.
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) Reflect.deleteProperty(window, name);

addEventListener("message", ({ data, ports: [port] }) => port && run(data, port), { once: true });

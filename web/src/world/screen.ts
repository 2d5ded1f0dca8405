// Shows a running world in a sandboxed frame, with its controls and messages.

import { button, element, select } from "../dom";
import { WarningList } from "../warnings";
import type { Command, Report, Start } from "./messages";

const MAX_WARNINGS = 50;
const MOVEMENTS: [string, string][] = [
  ["", "Movement…"],
  ["EXAMINE", "Examine"],
  ["WALK", "Walk"],
  ["FLY", "Fly"],
];

export class WorldScreen {
  private readonly root = element("div", { className: "world", ariaBusy: "true" });
  private readonly frame = element("iframe", { title: "The running world", allow: "autoplay *" });
  private readonly channel = new MessageChannel();
  private readonly fit = button("Fit", () => this.send({ kind: "fit" }));
  private readonly viewpoints = select([], (number) => this.chooseViewpoint(Number(number)));
  private readonly movement = select(MOVEMENTS, (name) => name && this.send({ kind: "movement", name }));
  private readonly loading = element("span", {}, "Loading the world…");
  private readonly notice = element("p", { className: "notice", role: "status" }, this.loading);
  private readonly warningList = new WarningList();
  private readonly warnings = new Set<string>();

  /** Starts the world. `actions` are further buttons for the top bar. */
  constructor(start: Start, actions: HTMLElement[]) {
    const { frame, channel } = this;
    Object.assign(this.viewpoints, { ariaLabel: "Viewpoint", hidden: true });
    Object.assign(this.movement, { ariaLabel: "Movement", hidden: true });
    frame.sandbox.add("allow-scripts");
    frame.srcdoc = start.world.frame;
    frame.onload = () => {
      // The page's policy blocks navigation, but in Chromium a blocked attempt still replaces the frame's document.
      frame.onload = () => this.end("The world tried to open another page, so it was stopped.");
      frame.contentWindow?.postMessage(start, "*", [channel.port2]);
      frame.focus();
    };
    channel.port1.onmessage = (event) => this.receive(event.data);
    this.root.append(
      element("header", {}, element("h1", {}, document.title), this.fit, this.viewpoints, this.movement, ...actions),
      element("main", {}, frame, this.warningList.root, this.notice),
    );
    document.body.append(this.root);
  }

  close(): void {
    this.channel.port1.close();
    this.root.remove();
  }

  private send(command: Command): void {
    this.channel.port1.postMessage(command);
    this.frame.focus();
  }

  private chooseViewpoint(number: number): void {
    this.send({ kind: "viewpoint", number });
    this.viewpoints.value = "";
  }

  private receive(report: Report): void {
    switch (report.kind) {
      case "started":
        this.root.ariaBusy = "false";
        this.loading.remove();
        break;
      case "failed":
        this.end("The world could not be started. The warnings give the reason.");
        this.warningList.root.open = true;
        break;
      case "navigation":
        this.showNavigation(report.viewpoints, report.movement);
        break;
      case "link":
        this.showLink(report.addresses.map(String));
        break;
      case "warning":
        this.addWarning(String(report.text));
    }
  }

  private showNavigation(viewpoints: string[], movement: string): void {
    const options = viewpoints.map((name, number) => new Option(name, `${number}`));
    this.viewpoints.replaceChildren(new Option("Viewpoint…", ""), ...options);
    this.viewpoints.hidden = !options.length;
    const value = MOVEMENTS.some(([name]) => name === movement) ? movement : "";
    Object.assign(this.movement, { value, hidden: false });
  }

  /** Shows the first web address of an Anchor as a link, which only the user can follow. */
  private showLink(addresses: string[]): void {
    const web = addresses.find((address) => /^https?:\/\//i.test(address) && URL.canParse(address));
    const href = web && new URL(web).href;
    const target = href
      ? element("a", { href, target: "_blank", rel: "noopener noreferrer" }, href)
      : `${addresses[0]}, which is not in this page.`;
    const dismiss = button("×", () => this.notice.replaceChildren(), "Close the message");
    this.notice.replaceChildren(element("span", {}, "The world links to ", target), dismiss);
  }

  private addWarning(text: string): void {
    if (this.warnings.size >= MAX_WARNINGS || this.warnings.has(text)) return;
    this.warningList.show([...this.warnings.add(text)]);
  }

  private end(reason: string): void {
    this.channel.port1.close();
    this.frame.remove();
    this.fit.hidden = this.viewpoints.hidden = this.movement.hidden = true;
    this.notice.replaceChildren(reason);
    this.root.ariaBusy = "false";
  }
}

// Offers the terrain for download as it is shown, and describes the latest file.

import { button, element, save } from "../dom";
import { rounded } from "../numbers";
import { post } from "../server";
import { clearError, reportError } from "./errors";
import type { Labelling, State } from "./labelling";

const FORMATS = { GLB: ".glb", VRML: ".wrl", GeoTIFF: ".tif", STL: ".stl" };

export class Downloads {
  private readonly buttons = Object.entries(FORMATS).map(([name, suffix]) => button(name, () => this.download(suffix)));
  private readonly description = element("output", { ariaLabel: "The downloaded file" });
  readonly row = element("div", { className: "row" }, "Download", ...this.buttons, this.description);
  private isDownloading = false;
  /** The state that the description refers to. */
  private described: State | null = null;

  constructor(
    private readonly labelling: Labelling,
    private readonly exaggeration: () => number,
  ) {}

  refresh(): void {
    const { reading, state } = this.labelling;
    for (const control of this.buttons) control.disabled = !reading?.terrain || this.isDownloading;
    if (this.isDownloading) this.description.value = "Creating the file…";
    else if (state !== this.described) this.description.value = "";
  }

  private async download(suffix: string): Promise<void> {
    const request = { suffix, exaggeration: this.exaggeration() };
    clearError("action");
    this.described = null;
    this.isDownloading = true;
    this.refresh();
    try {
      const response = await this.labelling.enqueue(() => post("download", request));
      this.described = this.labelling.state;
      const file = await response.blob();
      const name = document.title.replace(/\.\w+$/, "") + response.headers.get("X-Suffix");
      const description = decodeURIComponent(response.headers.get("X-Description") ?? "");
      this.description.value = `Downloaded ${name} (${rounded(file.size / 1e6, 2)} MB). ${description}`;
      save(file, name);
    } catch (error) {
      reportError("action", error);
    }
    this.isDownloading = false;
    this.refresh();
  }
}

// Holds the files of the world and of X_ITE, under made-up URLs. X_ITE cannot resolve a URL against about:srcdoc.

import type { World } from "../messages";

export const WORLD_FOLDER = "file:///world/";
export const PLAYER_FOLDER = "file:///x_ite/";

export class Files {
  private readonly blobs = new Map<string, Blob>();
  /** The path of the file for each path that a URL in a Script may resolve to. */
  private readonly aliases = new Map<string, string>();

  static async unpack({ files, player, scriptFiles }: World): Promise<Files> {
    const unpacked = new Files();
    await Promise.all([unpacked.add(files, WORLD_FOLDER), unpacked.add(player, PLAYER_FOLDER)]);
    for (const [url, name] of Object.entries(scriptFiles)) {
      const copy = new URL(name, WORLD_FOLDER);
      // A Script runs either in the main file or in a file beside the copy.
      for (const base of [WORLD_FOLDER, copy]) {
        if (URL.canParse(url, base)) unpacked.aliases.set(new URL(url, base).pathname, copy.pathname);
      }
    }
    return unpacked;
  }

  /** Returns the URL under which a file is stored, with the given URL's fragment, or null if there is no such file. */
  locate(address: string, base = WORLD_FOLDER): URL | null {
    if (!URL.canParse(address, base)) return null;
    const url = new URL(address, base);
    if (url.protocol !== "file:") return null;
    url.pathname = this.aliases.get(url.pathname) ?? url.pathname;
    return this.blobs.has(url.pathname) ? url : null;
  }

  get(address: string): Blob | null {
    const url = this.locate(address);
    return (url && this.blobs.get(url.pathname)) ?? null;
  }

  private async add(files: Record<string, string>, folder: string): Promise<void> {
    for (const [name, base64] of Object.entries(files)) {
      const { body } = await fetch(`data:;base64,${base64}`);
      // Browsers recognise media by their content, but require the type of a style sheet.
      const headers = name.endsWith(".css") ? { "Content-Type": "text/css" } : undefined;
      const response = new Response(body?.pipeThrough(new DecompressionStream("gzip")), { headers });
      this.blobs.set(new URL(name, folder).pathname, await response.blob());
    }
  }
}

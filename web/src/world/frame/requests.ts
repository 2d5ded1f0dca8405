// Answers X_ITE's requests from the page's own files. This is no guard: the frame's policy blocks all other requests.

import type { Files } from "./files";

const EMPTY_FILE = "data:,";

const isInline = (address: string): boolean => /^(?:data|blob):/.test(address);

export function answerRequestsFrom(files: Files): void {
  const objectUrls = new Map<Blob, string>();
  const loadable = (address: string): string => {
    const blob = files.get(address);
    if (!blob) return isInline(address) ? address : EMPTY_FILE;
    const url = objectUrls.get(blob) ?? URL.createObjectURL(blob);
    objectUrls.set(blob, url);
    return url;
  };

  const { fetch } = window;
  window.fetch = async (input, options) => {
    const address = String(input);
    if (isInline(address)) return fetch(input, options);
    const blob = files.get(address);
    return new Response(blob, blob ? {} : { status: 404, statusText: "The file is not in this page." });
  };

  // X_ITE's own menus and messages are switched off, so the page does not contain their font.
  window.FontFace = class extends FontFace {
    constructor(family: string) {
      super(family, "local(Arial)");
    }
  };

  // X_ITE loads GIF movies in this way.
  const { open } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.open = function (method: string, address: string | URL) {
    open.call(this, method, loadable(String(address)), true);
  };

  // X_ITE loads images, videos and its style sheet in this way.
  const { setAttribute } = Element.prototype;
  Element.prototype.setAttribute = function (name, value) {
    if (name === "integrity") return; // The build has changed the style sheet.
    const isRequest = this.matches("img, video, link") && (name === "src" || name === "href");
    setAttribute.call(this, name, isRequest ? loadable(String(value)) : value);
  };
}

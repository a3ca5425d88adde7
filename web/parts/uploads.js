// The patches and the configuration that were sent with a run, for whoever has to approve it.
import { api } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { verbatim } from "./notice.js";

const MOST_SHOWN_BYTES = 2 ** 18;

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
}

/** @param {string} name @param {Uint8Array} bytes */
function upload(name, bytes) {
  const blob = new Blob([/** @type {BlobPart} */ (bytes)], { type: "application/octet-stream" });
  const link = el("a", { href: URL.createObjectURL(blob), download: name }, "Download");
  const readable = bytes.length <= MOST_SHOWN_BYTES && !bytes.includes(0);
  return el(
    "div",
    { class: "upload" },
    el("div", { class: "toolbar" }, el("h3", {}, name), link),
    readable
      ? verbatim(new TextDecoder().decode(bytes))
      : el("p", { class: "hint" }, "It is packed, or too long to show here."),
  );
}

/** @param {number} id */
export async function uploadsOf(id) {
  const { patches = [], both = [], files = [], config } = await api.inputs(id);
  return [
    ...[...patches, ...both].map(({ name, diff }) => upload(name, bytesOf(diff))),
    ...files.map(({ name, data }) => upload(name, bytesOf(data))),
    config && upload(config.name, new TextEncoder().encode(config.text)),
  ];
}

// A link holds a script in its fragment, which a browser sends to no server: `#name=scene&script=…`, deflated and in base64url.

/** The most bytes of a script in a link. A few kilobytes can unpack to gigabytes. */
const MOST_BYTES = 1_000_000;
const LONGEST_NAME = 60;

/** @param {string} name @param {string} text */
export async function linkTo(name, text) {
  const script = new Blob([text]);
  if (script.size > MOST_BYTES) throw new Error("A link holds at most 1 MB of script. Download it instead.");
  const packed = await new Response(script.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const url = new URL(location.href);
  url.hash = String(new URLSearchParams({ name, script: base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "") }));
  return url.href;
}

/** @param {string} base64url */
async function unpack(base64url) {
  const packed = Uint8Array.from(atob(base64url.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
  let size = 0;
  /** @type {TransformStream<Uint8Array, Uint8Array>} */
  const limit = new TransformStream({
    transform(chunk, out) {
      size += chunk.length;
      if (size > MOST_BYTES) out.terminate();
      else out.enqueue(chunk);
    },
  });
  const text = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text();
  return size > MOST_BYTES ? null : text;
}

/**
 * What the page's address asks for. The fragment is then taken off, or a reload would show the link's script and not the edits.
 * @returns {Promise<{ name: string, text: string } | { example: string } | null>}
 */
export async function takeLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const example = fields.get("example");
  const script = fields.get("script");
  history.replaceState(null, "", location.pathname + location.search);
  if (script === null) return example ? { example } : null;
  const text = await unpack(script).catch(() => {
    throw new Error("The link is damaged, or has been cut short.");
  });
  if (text === null) throw new Error("The link holds more than the limit of 1 MB of script.");
  return { name: fields.get("name")?.slice(0, LONGEST_NAME) || "scene", text };
}

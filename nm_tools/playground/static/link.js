// The page's state as a URL fragment, which a browser never sends to a server.

const MOST_BYTES = 2 << 20;

/** A fragment of some fields. `source` is deflated, in base64url. */
export async function fragmentOf({ source, ...fields }) {
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value));
  if (source !== undefined) query.set("source", await packed(source));
  return `#${query}`.replaceAll("%2C", ",");
}

/** The fields of a fragment. This throws if the source is damaged or too large. */
export async function fieldsOf(fragment) {
  const fields = Object.fromEntries(new URLSearchParams(fragment.slice(1)));
  return "source" in fields ? { ...fields, source: await unpacked(fields.source) } : fields;
}

/** The editor's link for a source, with the settings under which it was compiled. */
export function editorLink({ source, features, profile }) {
  return fragmentOf({
    source,
    features: Object.keys(features)
      .filter((f) => features[f])
      .join(),
    profile,
  });
}

async function packed(text) {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

async function unpacked(text) {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, output) {
      if ((size += chunk.length) > MOST_BYTES) throw new RangeError("too large");
      output.enqueue(chunk);
    },
  });
  const stream = new Blob([Uint8Array.from(binary, (c) => c.charCodeAt(0))]).stream();
  return new Response(
    stream.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit),
  ).text();
}

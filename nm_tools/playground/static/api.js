// Requests to the server's workers.

/** One request at a time: a new one stops the last, whose answer is then never seen. */
export class Channel {
  /** The error for a server that has gone. The page replaces it with the server's own words. */
  static unreachable = { code: "", message: "the server does not answer", hint: "" };
  #current = null;

  /** `busy` is the element to dim while an answer is awaited. */
  constructor(busy) {
    this.busy = busy;
  }

  get isWaiting() {
    return this.#current !== null;
  }

  /** The result, or `null` if it was stopped. A failure is a result with one diagnostic. */
  async ask(request) {
    this.stop();
    const own = (this.#current = new AbortController());
    this.busy?.setAttribute("aria-busy", true);
    const reply = await fetch("api", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
      signal: own.signal,
    })
      .then((response) => response.json())
      .catch(() => ({ error: Channel.unreachable }));
    if (own.signal.aborted) return null;
    this.#current = null;
    this.busy?.removeAttribute("aria-busy");
    const failure = { ...reply.error, severity: "error", related: [] };
    return reply.result ?? { ok: false, diagnostics: [failure] };
  }

  stop() {
    this.#current?.abort();
    this.#current = null;
  }
}

export const featuresOn = (result) =>
  Object.keys(result.features).filter((f) => result.features[f]);

/** The features and the profile that the compiler says it used. */
export const inEffect = (result) =>
  result.features
    ? `In effect: ${featuresOn(result).join(", ") || "no features"} · ${result.profile}`
    : "";

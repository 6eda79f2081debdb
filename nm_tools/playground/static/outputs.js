// The panes that follow the editor's text: the oracles, the circuit and the export.

import { Channel } from "./api.js";
import { diagnosticList, faults } from "./diagnostics.js";
import { byId, debounced, element, empty, fill, offer, picture } from "./dom.js";
import { Tabs } from "./tabs.js";
import { verdictCards } from "./verdicts.js";

const MOST_SHOWN = 100_000;
const MOST_ZOOM = 1.6;
const LEAST_ZOOM = 0.75;
const NARROW = 700;

/** A small circuit grows to be seen from the back of a room, and a wide one shrinks a little. */
function zoom(image, pane) {
  const across = (pane.clientWidth - 10) / image.width;
  const down = (pane.clientHeight - 10) / image.height;
  image.width *= Math.max(Math.min(across, Math.max(down, 1), MOST_ZOOM), LEAST_ZOOM);
}

export class Outputs {
  #channels = Object.fromEntries(
    ["verdicts", "circuit", "export"].map((id) => [id, new Channel(byId(id))]),
  );
  /** The fields of a request about the text, once it is checked. */
  #subject = null;

  constructor(formats, locate) {
    this.locate = locate;
    this.tabs = new Tabs(byId("outputs"), () => this.#showFront());
    fill(
      byId("target"),
      formats.map((name) => element("option", {}, name)),
    );
    for (const id of ["routine", "depth", "target"])
      byId(id).addEventListener("change", () => this.#showFront());
    const redraw = debounced(() => byId("workbench").hidden || this.#showFront(), 200);
    addEventListener("resize", () => redraw());
    byId("enlarge").addEventListener("click", () =>
      this.setEnlarged(byId("enlarge").ariaPressed !== "true"),
    );
  }

  /** Enlarged, the outputs take the editor's place too. */
  setEnlarged(isEnlarged) {
    if (byId("enlarge").ariaPressed === String(isEnlarged)) return;
    byId("enlarge").ariaPressed = isEnlarged;
    this.#showFront();
  }

  /** The text has changed, so no answer on its way is wanted. */
  outdate() {
    this.#subject = null;
    for (const channel of Object.values(this.#channels)) {
      channel.stop();
      channel.busy.setAttribute("aria-busy", true);
    }
  }

  /** Shows only a remark. */
  blank(remark) {
    for (const { busy } of Object.values(this.#channels))
      fill(busy, empty(remark)).removeAttribute("aria-busy");
    for (const id of ["circuit-file", "export-file"]) offer(byId(id), "");
  }

  /** For a new program, which opens at its own default routine. */
  reset() {
    fill(byId("routine"));
    fill(byId("circuit"));
    this.tabs.show("circuit-pane");
    this.setEnlarged(false);
  }

  async show(subject) {
    const result = await this.#channels.verdicts.ask({ op: "verdicts", ...subject });
    if (!result) return;
    const remark = result.ok
      ? "This program has no oracle."
      : "Nothing is proved until the errors are fixed.";
    fill(byId("verdicts"), result.verdicts?.length ? verdictCards(result) : empty(remark));
    this.hasCircuit = result.ok || result.routines?.length > 0;
    if (this.hasCircuit) this.#listRoutines(result);
    this.#subject = subject;
    this.#showFront();
  }

  #listRoutines({ routines, verdicts }) {
    const wrong = verdicts.find((oracle) => oracle.verdict === "refuted")?.routine;
    const chosen = [byId("routine").value, wrong, "main", routines.at(-1)].find((name) =>
      routines.includes(name),
    );
    fill(
      byId("routine"),
      routines.map((name) => element("option", { value: name }, name)),
    ).value = chosen;
  }

  #showFront() {
    if (this.#subject && this.tabs.current === "circuit-pane") this.#draw();
    if (this.#subject && this.tabs.current === "export-pane") this.#export();
  }

  async #draw() {
    const pane = byId("circuit");
    if (!this.hasCircuit) {
      const remark = element(
        "p.banner.warning",
        {},
        "The circuit is drawn again once the errors are fixed.",
      );
      fill(pane, remark, pane.querySelector("img")).removeAttribute("aria-busy");
      return offer(byId("circuit-file"), "");
    }
    const result = await this.#channels.circuit.ask({
      op: "circuit",
      ...this.#subject,
      routine: byId("routine").value || null,
      depth: Math.max(Math.trunc(byId("depth").value), 0),
      width: Math.max(
        pane.clientWidth - 10,
        Math.min(Math.trunc(pane.clientWidth / LEAST_ZOOM), NARROW),
        320,
      ),
    });
    if (!result) return;
    const { text, routine } = result;
    const image = text && picture(text, `The circuit of ${routine}`);
    if (image) image.onload = () => zoom(image, pane);
    fill(pane, image || diagnosticList(faults(result), this.locate));
    offer(byId("circuit-file"), "circuit.svg", text);
  }

  async #export() {
    const to = byId("target").value;
    const result = await this.#channels.export.ask({ op: "export", ...this.#subject, to });
    if (!result) return;
    const { text } = result;
    fill(
      byId("export"),
      diagnosticList(faults(result), this.locate),
      text?.length > MOST_SHOWN &&
        element("p.banner.note", {}, "This is the start. The saved file is whole."),
      text && element("pre.listing", {}, text.slice(0, MOST_SHOWN)),
    );
    offer(byId("export-file"), to === "qasm3" ? "circuit.qasm" : `${to}_circuit.py`, text);
  }
}

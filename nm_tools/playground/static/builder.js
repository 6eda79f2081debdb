// The Oracle Builder: from an expression or a truth table to proved source.

import { Channel, inEffect } from "./api.js";
import { diagnosticList, faults } from "./diagnostics.js";
import { byId, counted, debounced, element, empty, fill, picture } from "./dom.js";
import { listing } from "./language.js";
import { editorLink } from "./link.js";
import { TruthTable } from "./truth_table.js";
import { card } from "./verdicts.js";

const FIELDS = ["name", "kind", "inputs", "outputs", "profile", "from", "expression"];

export class Builder {
  #channel = new Channel(byId("built"));
  #buildSoon = debounced(() => this.#build(), 200);
  #fields = byId("function").elements;

  constructor(address) {
    this.address = address;
    this.table = new TruthTable(byId("truth"), () => this.#changed("table"));
    byId("function").addEventListener("submit", (event) => event.preventDefault());
    byId("function").addEventListener("input", ({ target }) => {
      this.#changed(target.name === "expression" ? "expression" : undefined);
    });
  }

  get state() {
    const state = Object.fromEntries(FIELDS.map((name) => [name, this.#fields[name].value]));
    if (state.from === "table") state.table = this.table.values.join();
    return state;
  }

  restore(state) {
    for (const name of FIELDS.filter((field) => field in state))
      this.#fields[name].value = state[name];
    this.table.values = (state.table ?? "").split(",").map(Number);
  }

  shown() {
    this.#changed();
    this.#buildSoon(0);
  }

  #changed(from) {
    const fields = this.#fields;
    fields.outputs.disabled = fields.kind.value === "phase";
    if (fields.outputs.disabled) fields.outputs.value = 1;
    if (from) fields.from.value = from;
    if (byId("function").checkValidity())
      this.table.resize(Number(fields.inputs.value), Number(fields.outputs.value));
    this.#channel.stop();
    for (const id of ["built", "adapter"]) byId(id).setAttribute("aria-busy", true);
    this.address.update();
    this.#buildSoon();
  }

  async #build() {
    const { name, kind, inputs, outputs, profile, from, expression } = this.state;
    const invalid = byId("function").querySelector("input:invalid");
    if (invalid)
      return this.#refuse(
        empty(`${invalid.labels[0].textContent.trim()}: ${invalid.validationMessage}`),
      );
    if (from === "table" && !this.table.fits)
      return this.#refuse(empty("Use an expression for a function this wide."));
    const result = await this.#channel.ask({
      op: "build",
      ...{ name, kind, profile, inputs: Number(inputs), outputs: Number(outputs) },
      ...(from === "table" ? { table: this.table.values } : { expression }),
      experimental: { genericOracles: true, oracleAdapters: true },
      width: Math.max(byId("built").clientWidth - 50, 320),
    });
    if (!result) return;
    if (!result.ok) return this.#refuse(diagnosticList(faults(result)));
    const [oracle] = result.verdicts;
    if (from === "expression") this.table.show(oracle.function.table);
    const circuit = picture(result.circuit, `The circuit of ${oracle.routine}`, "img.picture.fits");
    fill(
      byId("built-state"),
      `Proved, with ${counted(result.toffoliCount, "Toffoli")} and ${counted(result.scratch, "scratch qubit")}.`,
    );
    fill(
      byId("built"),
      card(oracle),
      opener(result, "Open in the editor"),
      listing(result.source),
      circuit,
    );
    fill(byId("adapter"), preview(result.adapter)).removeAttribute("aria-busy");
  }

  #refuse(reason) {
    fill(byId("built-state"), "Not built.");
    fill(byId("built"), reason).removeAttribute("aria-busy");
    fill(byId("adapter"), empty("There is no oracle to adapt.")).removeAttribute("aria-busy");
  }
}

function opener(compiled, title) {
  const link = element("a.button.primary", {}, title);
  editorLink(compiled).then((href) => (link.href = href));
  return element("p.actions", {}, link, element("small.quiet", {}, inEffect(compiled)));
}

function preview(adapter) {
  if (!adapter) return empty("An adapter turns an XOR oracle with one output into a phase oracle.");
  const label = element("p.banner.note", {}, "Experimental, and not runnable in this preview.");
  if (!adapter.ok) return [label, diagnosticList(faults(adapter))];
  const derived = adapter.verdicts.find((oracle) => oracle.kind === "phase");
  const sign = ([x, value]) =>
    element(value === "1" ? "li.minus" : "li", {}, `${value === "1" ? "−" : "+"}|${x}⟩`);
  const signs = Object.entries(derived.function.table ?? {}).sort(([a], [b]) =>
    reversed(a).localeCompare(reversed(b)),
  );
  return [
    label,
    card(derived),
    signs.length > 0 &&
      element("ul.signs", { "aria-label": "The sign of each input" }, signs.map(sign)),
    opener(adapter, "Open with the adapter"),
    listing(adapter.addition),
  ];
}

const reversed = (bits) => [...bits].reverse().join("");

// A truth table whose output bits are buttons.

import { element, empty, fill, table } from "./dom.js";

const MOST_INPUTS = 5;
const MOST_OUTPUTS = 5;

const range = (count) => Array.from({ length: count }, (_, i) => i);
const bitsOf = (value, width) => range(width).map((i) => (value >> i) & 1);

export class TruthTable {
  // Entries past the present size are kept, so that a slip in the size loses no clicks.
  #entries = [];

  constructor(container, onFlip) {
    this.container = container;
    this.onFlip = onFlip;
  }

  /** The function's value at each x. */
  get values() {
    const mask = (1 << this.outputs) - 1;
    return this.fits ? range(1 << this.inputs).map((x) => this.#entries[x] & mask) : [];
  }

  set values(values) {
    this.#entries = values;
  }

  get fits() {
    return this.inputs <= MOST_INPUTS && this.outputs <= MOST_OUTPUTS;
  }

  resize(inputs, outputs) {
    const isSame = inputs === this.inputs && outputs === this.outputs;
    this.inputs = inputs;
    this.outputs = outputs;
    if (!this.fits) {
      return fill(
        this.container,
        empty(`Shown for up to ${MOST_INPUTS} inputs and ${MOST_OUTPUTS} outputs.`),
      );
    }
    // Buttons that stay keep the focus.
    if (!isSame) this.#layOut();
    this.#paint();
  }

  /** Takes the compiler's table of a proved function, from bit strings to bit strings. */
  show(proved) {
    if (!this.fits || !proved) return;
    const valueAt = (x) =>
      [...proved[bitsOf(x, this.inputs).join("")]].reduce((sum, bit, i) => sum | (bit << i), 0);
    this.values = this.values.map((_, x) => valueAt(x));
    this.#paint();
  }

  #layOut() {
    const cell = (x, bit) => {
      const click = () => {
        this.#entries[x] ^= 1 << bit;
        this.onFlip();
      };
      const attributes = { type: "button", "aria-label": `Bit ${bit} of f(${x})`, click };
      return element("td", {}, element("button", attributes));
    };
    const rows = this.values.map((_, x) => {
      const given = element("td.quiet", {}, bitsOf(x, this.inputs).join(""));
      return element(
        "tr",
        {},
        element("th", { scope: "row" }, x),
        given,
        range(this.outputs).map((i) => cell(x, i)),
      );
    });
    const outputs = range(this.outputs).map((i) => `f[${i}]`);
    fill(this.container, table(["x", `x[0..${this.inputs - 1}]`, ...outputs], rows));
  }

  #paint() {
    const bits = this.values.flatMap((value) => bitsOf(value, this.outputs));
    this.container.querySelectorAll("button").forEach((button, i) => {
      button.textContent = bits[i];
      button.setAttribute("aria-pressed", bits[i] === 1);
    });
  }
}

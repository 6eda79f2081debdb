// Colours for N/M source. They are only a guide: every diagnostic is the compiler's.

import { element } from "./dom.js";

const CONTEXTUAL = `adjoint algorithm apply clean collect ctrl derive from implements inv inverse
  oracle package phase_oracle pow requires test using within workspace xor_oracle`;
const TYPES = `Angle Bit BitVec Bool CleanAncilla Error Int MinusAncilla PhaseOracle QReg Result
  Rows XorOracle`;

const MOST_LINES = 500;

export let mode;

/** `gates` and `keywords` are the compiler's own lists. */
export function defineLanguage({ gates, keywords }) {
  const { TextHighlightRules } = ace.require("ace/mode/text_highlight_rules");
  const rules = new TextHighlightRules();
  const words = {
    keyword: [...keywords, ...CONTEXTUAL.split(/\s+/)].join("|"),
    gate: [...gates, "measure", "measure_all", "reset", "barrier"].join("|"),
    type: TYPES.split(/\s+/).join("|"),
    numeric: "PI",
  };
  rules.$rules = {
    start: [
      { token: "comment", regex: "//.*$" },
      { token: "comment", regex: "/\\*", next: "comment" },
      { token: "string", regex: '"(?:[^"\\\\]|\\\\.)*"' },
      { token: "numeric", regex: "\\d+(?:\\.\\d+)?\\w*" },
      { token: rules.createKeywordMapper(words, "identifier"), regex: "[\\w\\u0080-\\uffff]+" },
      { token: "paren.lparen", regex: "[[({]" },
      { token: "paren.rparen", regex: "[\\])}]" },
    ],
    comment: [{ token: "comment", regex: "\\*/", next: "start" }, { defaultToken: "comment" }],
  };
  // Braces, indentation and comments behave as in C.
  mode = new (ace.require("ace/mode/c_cpp").Mode)();
  mode.$highlightRules = rules;
}

/** Source that is only to be read. */
export function listing(text) {
  let state = "start";
  const all = text.trimEnd().split("\n");
  const lines = all.slice(0, MOST_LINES).map((line) => {
    const found = mode.getTokenizer().getLineTokens(line, state);
    state = found.state;
    const painted = ({ type, value }) =>
      /^(text|identifier|paren)/.test(type) ? value : element(`span.ace_${type}`, {}, value);
    return element("span", {}, found.tokens.map(painted), "\n");
  });
  return element("pre.listing", {}, lines, all.length > MOST_LINES && "…");
}

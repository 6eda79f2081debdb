// The Comptime Inspector: a matrix of scenarios, and what the compiler made of the chosen one.

import { Channel } from "./api.js";
import { diagnosticList } from "./diagnostics.js";
import { byId, code, element, empty, fill, row, table, tiles } from "./dom.js";
import { listing } from "./language.js";
import { editorLink } from "./link.js";

const nameOf = ({ preset, base }) => `${preset}-${base}`;
const outcomeOf = ({ requested, effective }) =>
  effective === null ? "refused" : effective === requested ? "accepted" : "capped";

export class Inspector {
  #channel = new Channel(byId("matrix"));
  #chosen = "repeat-5";
  #result = null;

  constructor(address) {
    this.address = address;
    byId("language").value = /^tr\b/i.test(navigator.language) ? "tr" : "en";
    byId("language").addEventListener("change", () => {
      this.shown();
      address.update(0);
    });
  }

  get state() {
    return { scenario: this.#chosen, lang: byId("language").value };
  }

  restore({ scenario = this.#chosen, lang }) {
    this.#chosen = scenario;
    if (lang) byId("language").value = lang === "tr" ? lang : "en";
  }

  async shown() {
    const lang = byId("language").value;
    this.#channel.stop();
    const result =
      this.#result?.lang === lang ? this.#result : await this.#channel.ask({ op: "inspect", lang });
    if (!result) return;
    byId("matrix").removeAttribute("aria-busy");
    if (!result.ok) return fill(byId("matrix"), diagnosticList(result.diagnostics));
    this.#result = result;
    const { words, scenarios } = result;
    byId("inspector").lang = lang;
    fill(byId("inspector-title"), words.title);
    fill(byId("language-label"), words.language);
    fill(byId("matrix"), element("p", {}, words.introduction), this.#matrix(result));
    this.#choose(scenarios.find((scenario) => nameOf(scenario) === this.#chosen) ?? scenarios[0]);
  }

  #matrix({ words, scenarios }) {
    const cell = (scenario) => {
      const click = () => {
        this.#choose(scenario);
        this.address.update(0);
      };
      const outcome = outcomeOf(scenario);
      const values = element("b", {}, `${scenario.requested} → ${scenario.effective ?? "✗"}`);
      const attributes = { "data-scenario": nameOf(scenario), click };
      return element(
        "td",
        {},
        element(`button.${outcome}`, attributes, values, " ", words[outcome]),
      );
    };
    const groups = [...Map.groupBy(scenarios, (scenario) => scenario.preset)];
    const rows = groups.map(([preset, group]) => {
      const budget = element("span.quiet", {}, ` ${words.budget} ${group[0].budget}`);
      return element(
        "tr",
        {},
        element("th", { scope: "row" }, words[`preset-${preset}`], budget),
        group.map(cell),
      );
    });
    const matrix = table([words.preset, ...groups[0][1].map(({ base }) => `BASE = ${base}`)], rows);
    matrix.createCaption().append(words.matrix);
    return matrix;
  }

  async #choose(scenario) {
    const { words } = this.#result;
    const name = (this.#chosen = nameOf(scenario));
    for (const button of byId("matrix").querySelectorAll("button")) {
      button.setAttribute("aria-pressed", button.dataset.scenario === name);
    }
    const href = await editorLink(scenario);
    if (name !== this.#chosen) return;
    Object.assign(fill(byId("scenario-link"), words.open), { href, hidden: false });
    fill(byId("scenario-title"), `${words[`preset-${scenario.preset}`]}, BASE = ${scenario.base}`);
    fill(byId("scenario"), details(scenario, words));
  }
}

function details(scenario, words) {
  const { requested, effective, budget, diagnostics, comptime, fingerprint, artifact } = scenario;
  const part = (key, ...content) => [element("h3", {}, words[key]), content];
  const figures = tiles([
    [words.requested, requested],
    [words.effective, effective ?? words.refused, true],
    [words.budget, budget],
  ]);
  figures.classList.add(outcomeOf(scenario));
  const locate = ({ line }) => `${words.line} ${line}:`;
  return [
    figures,
    listing(scenario.source),
    part(
      "diagnostics",
      diagnosticList(diagnostics, locate, words) || empty(words["no-diagnostics"]),
    ),
    part("carrier", carrierNodes(scenario, words)),
    comptime && part("folded", foldedExpressions(comptime, words)),
    part(
      "fingerprint",
      element("p.digest", {}, element("code", { id: "fingerprint" }, fingerprint)),
      element("p.quiet", {}, words["no-signature"]),
      element(
        "details",
        {},
        element("summary", {}, words.artifact),
        element("pre.digest", { id: "artifact" }, artifact),
      ),
    ),
  ];
}

function carrierNodes({ carrier, effective }, words) {
  if (!carrier) return empty(words[effective === null ? "no-circuit" : "no-carrier"]);
  const line = (node) => {
    const span = node.expansionSpan ?? node.declarationSpan;
    const count = node.effectiveIterations ?? node.elements.length;
    return row([code(node.kind), node.line, count, span.statementStart, span.statementCount]);
  };
  const headings = ["node", "line", "effective", "first-statement", "statements"];
  return table(
    headings.map((key) => words[key]),
    carrier.nodes.map(line),
  );
}

function foldedExpressions({ constants, uses }, words) {
  const line = ({ line: at, name, position = `const ${name}`, source }) => {
    const references = source.referencedConstants.join(", ");
    return row([
      at,
      code(position),
      code(source.sourceExpression),
      source.foldedValue,
      code(references),
    ]);
  };
  const headings = ["line", "position", "expression", "value", "references"];
  return table(
    headings.map((key) => words[key]),
    [...constants, ...uses].map(line),
  );
}

// Running the editor's text, and the two panes that show the outcome.

import { Channel } from "./api.js";
import { diagnosticList, faults } from "./diagnostics.js";
import {
  byId,
  code,
  element,
  empty,
  fill,
  number,
  offer,
  picture,
  row,
  table,
  tiles,
} from "./dom.js";

const MOST_ROWS = 256;

export class Runs {
  #channel = new Channel();

  /** `showPane` brings a pane to the front. */
  constructor(showPane, locate) {
    this.showPane = showPane;
    this.locate = locate;
    this.clear();
  }

  get isRunning() {
    return this.#channel.isWaiting;
  }

  clear() {
    this.#channel.stop();
    this.hasResult = false;
    byId("run").textContent = "Run";
    fill(byId("histogram"), empty("Press Run to simulate `main`."));
    fill(
      byId("simon"),
      empty("Run a program that has a `collect` block, or a Simon plan, to see its rows and rank."),
    );
  }

  stop() {
    this.clear();
    fill(byId("histogram"), empty("The run was stopped."));
  }

  /** The source or its settings have changed. */
  outdate() {
    if (this.isRunning) this.stop();
    if (!this.hasResult) return;
    this.hasResult = false;
    for (const pane of ["histogram", "simon"]
      .map(byId)
      .filter((p) => !p.querySelector(":scope > .empty"))) {
      pane.prepend(
        element("p.banner.warning", {}, "This is from before the last change. Run it again."),
      );
    }
  }

  async start(request) {
    this.clear();
    byId("run").textContent = "Stop";
    const pane = request.op === "simon" ? "simon" : "histogram";
    fill(byId(pane), empty("Running…"));
    this.showPane(`${pane}-pane`);
    const result = await this.#channel.ask(request);
    if (!result) return;
    byId("run").textContent = "Run";
    this.hasResult = true;
    const shown = result.histogram
      ? histogram(result)
      : result.report && rows(result, result.plan.seed);
    fill(byId(pane), diagnosticList(faults(result), this.locate), shown);
    if (result.collected) {
      fill(byId("simon"), rows(result.collected, result.seed));
      this.showPane("simon-pane");
    }
  }
}

function histogram({ histogram: svg, likeliest, exact }) {
  const cells = likeliest.map(([key, weight]) =>
    row([code(key), exact ? weight.toPrecision(6) : number(weight)]),
  );
  const figures = table(["Outcome", exact ? "Probability" : "Count"], cells);
  return [
    picture(
      svg,
      `Histogram. The likeliest outcome is ${likeliest[0][0].slice(0, 200)}.`,
      "img.picture.fits",
    ),
    element("details", {}, element("summary", {}, "The likeliest outcomes, as a table"), figures),
  ];
}

/** For a plan's run, or for the rows that a program collected. */
function rows(
  { rows: all, executedAttempts, rank, nullspaceDimension, mask, outcome, report },
  seed,
) {
  const most = all[0]?.bits.length - 1;
  const line = ({ bits, rank: soFar }, i) => {
    const isNew = soFar > (all[i - 1]?.rank ?? 0);
    const gauge = element("meter", {
      max: Math.max(most, rank, 1),
      value: soFar,
      "aria-hidden": true,
    });
    const cells = [i + 1, code(bits), [soFar, gauge], isNew ? "independent" : "adds nothing"];
    return row(cells, isNew ? "tr.independent" : "tr");
  };
  const figures = tiles([
    outcome && ["outcome", outcome],
    ["rows", number(executedAttempts)],
    ["rank", rank],
    ["null space dimension", nullspaceDimension],
    [outcome ? "mask" : "null vector", mask ?? (nullspaceDimension ? "not unique" : "none"), true],
  ]);
  figures.classList.add(mask ? "recovered" : "inconclusive");
  return [
    figures,
    element(
      "p.quiet",
      {},
      `Seed ${seed}. `,
      report && offer(element("a", {}, "Save the run artifact"), "run.json", report),
    ),
    table(["Shot", "Row", "Rank so far", "Effect"], all.slice(0, MOST_ROWS).map(line)),
    executedAttempts > MOST_ROWS &&
      element("p.quiet", {}, `Only the first ${MOST_ROWS} rows are listed.`),
  ];
}

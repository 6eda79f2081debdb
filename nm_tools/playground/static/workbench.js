// The editor's view: its text and settings, checked as they change.

import { Channel, featuresOn, inEffect } from "./api.js";
import { diagnosticList, faults } from "./diagnostics.js";
import { announce, byId, counted, debounced, element, empty, fill, number } from "./dom.js";
import { Editor } from "./editor.js";
import { Outputs } from "./outputs.js";
import { Runs } from "./runs.js";
import { Settings } from "./settings.js";

const PAUSE = 150;

/** Why an oracle has its tier is told beside its verdict. */
const isOnACard = ({ code, severity }) => code === "NM-ORACLE-013" && severity === "note";

export class Workbench {
  #checks = new Channel(byId("problems"));
  #rewrites = new Channel();
  #checkSoon = debounced(() => this.#check(), PAUSE);
  /** The workspace's file that the text came from, which gives it imports and an nm.toml. */
  #path = "";
  #openedText = null;
  #awaitsCheck = false;

  /** `address` keeps the page's state in its URL. */
  constructor(contents, address) {
    this.contents = contents;
    this.address = address;
    this.editor = new Editor(byId("editor"), () => this.#changed());
    this.settings = new Settings(contents.needs, () => this.#changed(0));
    this.outputs = new Outputs(contents.formats, this.#locate);
    this.runs = new Runs((pane) => this.outputs.tabs.show(pane), this.#locate);
    this.#fillMenu();
    this.#listen();
    this.settings.adopt(featuresOn(contents), contents.profile);
    this.#load(contents.examples[0].source);
  }

  get state() {
    const { features, profile } = this.settings;
    const [shots, seed] = [byId("shots").value, byId("seed").value];
    return {
      features: features.join(),
      profile,
      path: this.#path,
      shots,
      seed,
      source: this.editor.text,
    };
  }

  restore({ source, features = "", profile, path, shots = "", seed = "" }) {
    if (source === undefined) return;
    const switched = this.settings.adopt(features.split(","), profile);
    [byId("shots").value, byId("seed").value] = [shots, seed];
    this.#load(source, path);
    announce(switched);
  }

  shown() {
    this.editor.ace.resize();
    if (this.#awaitsCheck) this.#checkSoon(0);
  }

  get #subject() {
    return { source: this.editor.text, path: this.#path || null, ...this.settings.request };
  }

  get #isPlan() {
    return this.editor.text.trimStart().startsWith("{");
  }

  /** The menu's entry for the text, if there is one. */
  get #choice() {
    const { text } = this.editor;
    if (this.#path) return text === this.#openedText ? `file:${this.#path}` : "";
    const example = this.contents.examples.find(({ source }) => source === text);
    return example ? `example:${example.file}` : "";
  }

  #fillMenu() {
    const { examples, files } = this.contents;
    const option = (value, title) => element("option", { value }, title);
    const group = (label, options) => options.length > 0 && element("optgroup", { label }, options);
    const listed = (some) => some.map(({ file, title }) => option(`example:${file}`, title));
    fill(
      byId("example"),
      element("option", { value: "", disabled: "" }, "Your own text"),
      group("Examples", listed(examples.filter(({ mistake }) => !mistake))),
      group("Mistakes to find and fix", listed(examples.filter(({ mistake }) => mistake))),
      group(
        "Workspace",
        files.map((path) => option(`file:${path}`, path)),
      ),
    );
  }

  #listen() {
    byId("example").addEventListener("change", ({ target }) => this.#open(target.value));
    byId("format").addEventListener("click", () => this.#format());
    byId("running").addEventListener("change", () => this.address.update());
    byId("running").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#run();
    });
    byId("run").addEventListener("click", (event) => {
      if (!this.runs.isRunning) return;
      event.preventDefault();
      this.runs.stop();
    });
    // Heard on its way down, before the editor takes it.
    const onKey = (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      event.stopPropagation();
      byId("running").requestSubmit();
    };
    byId("workbench").addEventListener("keydown", onKey, true);
  }

  async #open(choice) {
    const example = this.contents.examples.find(({ file }) => choice === `example:${file}`);
    const path = example ? "" : choice.replace("file:", "");
    const opened = example ?? (await this.#rewrites.ask({ op: "open", path }));
    if (!opened) return;
    if (opened.source === undefined)
      return announce(`Not opened: ${opened.diagnostics[0].message}`);
    this.address.branch();
    const features = [...this.settings.features, ...(example?.features ?? featuresOn(opened))];
    const switched = this.settings.adopt(features, opened.profile ?? this.settings.profile);
    this.#openedText = opened.source;
    this.#load(opened.source, path);
    announce(switched);
  }

  #load(source, path = "") {
    this.#path = byId("path").textContent = path;
    this.editor.text = source;
    this.runs.clear();
    this.outputs.reset();
    this.#changed(0);
  }

  #changed(pause = PAUSE) {
    // Once it is edited, an example can be chosen again.
    byId("example").value = this.#choice;
    announce("");
    this.#checks.stop();
    this.#rewrites.stop();
    this.outputs.outdate();
    this.runs.outdate();
    byId("problems").setAttribute("aria-busy", true);
    this.address.update();
    this.#checkSoon(pause);
  }

  async #check() {
    this.#awaitsCheck = byId("workbench").hidden;
    if (this.#awaitsCheck) return;
    if (this.#isPlan) {
      this.#showProblems(
        { diagnostics: [] },
        "This is a Simon plan. It is checked when it is run.",
      );
      return this.outputs.blank("A Simon plan has only a run to show.");
    }
    const subject = this.#subject;
    const result = await this.#checks.ask({ op: "check", ...subject });
    if (!result) return;
    this.#showProblems(result);
    // Without the compiler's answer, asking for more would only fail as slowly again.
    if (result.features) this.outputs.show(subject);
    else this.outputs.blank("Nothing is proved: see the diagnostics.");
  }

  #showProblems(result, remark = "The compiler has nothing to report.") {
    const omitted = result.omittedDiagnostics;
    const diagnostics = result.diagnostics.filter((found) => !isOnACard(found));
    const count = (severity) => diagnostics.filter((found) => found.severity === severity).length;
    const grave = ["error", "warning"].filter(count);
    const tally = grave.map((severity) => counted(count(severity), severity)).join(", ");
    fill(byId("summary"), tally || (result.ok && "No errors")).className = grave[0] ?? "proved";
    fill(byId("effective"), inEffect(result));
    const more = omitted > 0 && empty(`…and ${number(omitted)} more.`);
    const list = diagnosticList(diagnostics, this.#locate) || empty(remark);
    fill(byId("problems"), this.#switches(diagnostics), list, more);
    byId("problems").removeAttribute("aria-busy");
    // A fault in an imported file is marked where this text leads to it.
    const places = faults(result).map((found) => ({
      ...[found, ...found.related].find((place) => this.#isHere(place)),
      severity: found.severity,
      message: found.message,
    }));
    this.editor.mark(places.filter((place) => place.line));
  }

  /** A button for each feature that a diagnostic asks for. */
  #switches(diagnostics) {
    const isWanted = (name) =>
      diagnostics.some(
        ({ code, message }) => code.endsWith("-001") && message.includes(`\`${name}\``),
      );
    const button = (name) => {
      const click = () => {
        this.settings.adopt([...this.settings.features, name], this.settings.profile);
        byId("problems").focus();
        this.#changed(0);
      };
      return element("button", { click }, `Switch on ${name}`);
    };
    const off = Object.keys(this.contents.needs).filter(
      (name) => !this.settings.features.includes(name),
    );
    const wanted = off.filter(isWanted);
    return wanted.length > 0 && element("p.actions", {}, wanted.map(button));
  }

  #isHere(place) {
    return place.line && place.file === (this.#path || "<source>");
  }

  #locate = (place) => {
    if (!this.#isHere(place))
      return place.line ? `${place.file}:${place.line}:${place.column}` : null;
    const click = () => {
      this.outputs.setEnlarged(false);
      this.editor.reveal(place);
    };
    return element("button.place", { click }, `line ${place.line}`);
  };

  async #format() {
    const result = await this.#rewrites.ask({ op: "format", source: this.editor.text });
    if (!result) return;
    if (result.ok) {
      this.editor.rewrite(result.source);
      this.#changed(0);
    }
    announce(result.ok ? "Formatted." : `Not formatted: ${result.diagnostics[0].message}`);
  }

  #run() {
    const [shots, seed] = ["shots", "seed"].map((id) =>
      byId(id).value ? Number(byId(id).value) : null,
    );
    const work = this.#isPlan ? { op: "simon" } : { op: "chart", shots, seed };
    this.runs.start({ ...work, ...this.#subject });
  }
}

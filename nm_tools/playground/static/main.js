// Starts the page, and keeps its address and its three views in step.

import { Channel } from "./api.js";
import { Builder } from "./builder.js";
import { diagnosticList } from "./diagnostics.js";
import { announce, byId, debounced, fill } from "./dom.js";
import { Inspector } from "./inspector.js";
import { defineLanguage } from "./language.js";
import { fieldsOf, fragmentOf } from "./link.js";
import { Tabs } from "./tabs.js";
import { Workbench } from "./workbench.js";

/** Each view has a `state` of plain fields, can `restore` one, and hears when it is `shown`. */
class Page {
  #writing = Promise.resolve();
  #view = "workbench";
  #isNewEntry = false;
  /** Puts the state in the address soon. Browsers limit how often that may be done. */
  update = debounced(() => this.#write(), 300);

  constructor(contents) {
    this.tabs = new Tabs(byId("views"), (name) => {
      this.branch();
      this.#view = name;
      announce("");
      this.views[name].shown();
      this.update(0);
    });
    this.views = {
      workbench: new Workbench(contents, this),
      builder: new Builder(this),
      inspector: new Inspector(this),
    };
    addEventListener("hashchange", ({ newURL }) => this.read(new URL(newURL).hash));
    byId("share").addEventListener("click", () => this.#share());
  }

  /** Leaves the present state in the history, so that Back returns to it. */
  branch() {
    this.#write();
    this.#isNewEntry = true;
  }

  async read(fragment) {
    const fields = await fieldsOf(fragment).catch(() => null);
    const name = Object.hasOwn(this.views, fields?.view) ? fields.view : "workbench";
    this.tabs.show((this.#view = name));
    this.views[name].restore(fields ?? {});
    this.views[name].shown();
    if (!fields)
      announce("This link is damaged, cut short or too large, so its source was not opened.");
  }

  #write() {
    const [name, isNew] = [this.#view, this.#isNewEntry];
    const fields = { view: name === "workbench" ? "" : name, ...this.views[name].state };
    this.#isNewEntry = false;
    // Each waits for the one before it, even if that has failed.
    const earlier = this.#writing.catch(() => {});
    this.#writing = Promise.all([fragmentOf(fields), earlier]).then(([hash]) => {
      if (hash !== location.hash) history[isNew ? "pushState" : "replaceState"](null, "", hash);
    });
    return this.#writing;
  }

  async #share() {
    await this.#write();
    await navigator.clipboard.writeText(location.href).then(
      () => announce("Link copied. It holds what you see, and its settings."),
      () => announce("Copy the page's address: it holds what you see, and its settings."),
    );
  }
}

const contents = await new Channel().ask({ op: "contents" });
if (contents.ok) {
  Channel.unreachable = contents.unreachable;
  defineLanguage(contents);
  await new Page(contents).read(location.hash);
} else {
  fill(document.querySelector("main"), diagnosticList(contents.diagnostics));
}

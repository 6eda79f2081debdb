// A tab list, as the ARIA authoring practices describe one.

import { byId } from "./dom.js";

export class Tabs {
  /** `onChoice` hears of the user's choices, and not of calls of `show`. */
  constructor(list, onChoice) {
    this.tabs = new Map([...list.children].map((tab) => [tab.getAttribute("aria-controls"), tab]));
    const names = [...this.tabs.keys()];
    const choose = (name) => {
      this.show(name);
      this.tabs.get(name).focus();
      onChoice(name);
    };
    for (const [index, name] of names.entries()) {
      const tab = this.tabs.get(name);
      tab.id = `${name}-tab`;
      byId(name).setAttribute("aria-labelledby", tab.id);
      tab.addEventListener("click", () => choose(name));
      tab.addEventListener("keydown", (event) => {
        const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
        if (next === undefined || event.altKey) return;
        event.preventDefault();
        choose(names.at(next % names.length));
      });
    }
    this.show(names[0]);
  }

  show(chosen) {
    this.current = chosen;
    for (const [name, tab] of this.tabs) {
      tab.setAttribute("aria-selected", name === chosen);
      tab.tabIndex = name === chosen ? 0 : -1;
      byId(name).hidden = name !== chosen;
    }
  }
}

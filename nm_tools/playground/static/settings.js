// The feature toggles and the profile.

import { byId, element, fill } from "./dom.js";

export class Settings {
  /** `needs` gives the features that each depends on. */
  constructor(needs, onChange) {
    this.needs = needs;
    this.boxes = new Map();
    const toggle = (name) => {
      const change = ({ target }) => {
        const stays = (other) => !needs[other].includes(name);
        this.features = target.checked ? this.features : this.features.filter(stays);
        onChange();
      };
      this.boxes.set(name, element("input", { type: "checkbox", change }));
      return element("label", {}, this.boxes.get(name), name);
    };
    fill(byId("features"), Object.keys(needs).map(toggle));
    byId("profile").addEventListener("change", onChange);
  }

  get features() {
    return [...this.boxes.keys()].filter((name) => this.boxes.get(name).checked);
  }

  set features(names) {
    const known = names.filter((name) => this.boxes.has(name));
    const on = new Set(known.flatMap((name) => [name, ...this.needs[name]]));
    for (const [name, box] of this.boxes) {
      box.checked = on.has(name);
      box.parentElement.classList.remove("switched");
    }
  }

  get profile() {
    return byId("profile").value;
  }

  set profile(name) {
    byId("profile").value = name === "frozen" ? name : "full";
  }

  /** Takes these settings, highlights the features that came on, and names what changed. */
  adopt(features, profile) {
    const before = { features: this.features, profile: this.profile };
    Object.assign(this, { features, profile });
    const added = this.features.filter((name) => !before.features.includes(name));
    for (const name of added) this.boxes.get(name).parentElement.classList.add("switched");
    if (this.profile !== before.profile) added.push(`the ${this.profile} profile`);
    return added.length > 0 ? `Switched on ${new Intl.ListFormat("en-GB").format(added)}.` : "";
  }

  /** As the fields of a request. */
  get request() {
    const experimental = Object.fromEntries(this.features.map((name) => [name, true]));
    return { experimental, profile: this.profile };
  }
}

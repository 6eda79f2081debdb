// A list of the compiler's diagnostics.

import { element, prose } from "./dom.js";

const GRAVITY = ["error", "warning", "note"];

/** `locate` shows a place. `words` may translate the severities. */
export function diagnosticList(diagnostics, locate = (_) => null, words = {}) {
  const sorted = diagnostics.toSorted(
    (a, b) => GRAVITY.indexOf(a.severity) - GRAVITY.indexOf(b.severity),
  );
  const item = (found) => {
    const [headline, ...details] = found.message.split("\n");
    const title = element("strong", {}, `${words[found.severity] ?? found.severity} ${found.code}`);
    const isBrief = found.severity === "note";
    const related = (place) => element("p.quiet", {}, locate(place), " ", prose(place.message));
    return element(
      `li.${found.severity}`,
      {},
      element("p", {}, title, " ", locate(found), " ", prose(headline)),
      details.length > 0 && element("pre", {}, details.join("\n")),
      !isBrief && element("p.quiet", {}, prose(found.hint)),
      !isBrief && found.related.filter(locate).map(related),
    );
  };
  return sorted.length > 0 && element("ul.diagnostics", {}, sorted.map(item));
}

/** Without the notes. */
export const faults = (result) => result.diagnostics.filter((found) => found.severity !== "note");

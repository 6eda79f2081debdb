// A card for each oracle: what was proved of it, or the input that breaks it.

import { code, counted, element, empty, number, prose, tiles } from "./dom.js";

const BADGES = { proved: "✓ Proved", refuted: "✗ Refuted", undecided: "? Not proved" };
const LONGEST = 240;
const ROOM_FOR_MARKED = 64;

const clipped = (text) =>
  text.length > LONGEST ? `${text.slice(0, LONGEST / 2)}…${text.slice(-LONGEST / 2)}` : text;

export function verdictCards({ verdicts, omittedVerdicts }) {
  return [
    verdicts.map(card),
    omittedVerdicts > 0 && empty(`…and ${number(omittedVerdicts)} more.`),
  ];
}

export function card(oracle) {
  const kind = oracle.kind === "xor" ? "XOR" : "phase";
  const size = `${kind} oracle · ${counted(oracle.qubits, "qubit")} · ${counted(oracle.gates, "gate")}`;
  const heading = element(
    "div.heading",
    {},
    element("span.badge", {}, BADGES[oracle.verdict]),
    element("h3", {}, oracle.routine),
    element("span.quiet", {}, size),
  );
  const body = oracle.verdict === "proved" ? proof(oracle) : objection(oracle.diagnostic);
  return element(`div.card.${oracle.verdict}`, {}, heading, body);
}

function proof({ tier, why, implements: stated, function: found, artifactHash, kind }) {
  const forms = Object.entries(found.anf ?? {}).map(([out, form]) => `${out} = ${form}`);
  const facts = [
    ["Tier", [element("strong", {}, tier), ": ", prose(why)]],
    stated && ["Implements", code(clipped(stated))],
    !stated && forms.length > 0 && ["Computes", code(clipped(forms.join(", ")))],
    kind === "phase" && found.marked && ["Marks", marked(found)],
    ["Artifact", element("code", { title: artifactHash }, `${artifactHash.slice(0, 23)}…`)],
  ].filter(Boolean);
  return element(
    "dl.facts",
    {},
    facts.map(([k, v]) => [element("dt", {}, k), element("dd", {}, v)]),
  );
}

function marked({ marked: some, markedCount: count }) {
  if (some.length === 0) return "nothing";
  const shown = some.slice(0, Math.ceil(ROOM_FOR_MARKED / (some[0].length + 1)));
  const total = Number.isSafeInteger(count) ? `${counted(count, "input")}: ` : "";
  return [total, code(clipped(shown.join(" "))), count !== shown.length && " …"];
}

function objection(found) {
  if (!found) return empty("The diagnostics say why.");
  const headline = element("p", {}, prose(found.message.split("\n")[0]));
  if (!found.counterexample) return headline;
  const { registers, qubit, expected, actual, probability, replayed } = found.counterexample;
  const isPhase = found.fault.endsWith("-phase");
  const subject = isPhase ? "phase" : (qubit ?? "f");
  const chance = probability < 1 ? `, with probability ${probability}` : "";
  const shown = (bits) => (bits.length > 16 && !bits.includes("1") ? "0…0" : clipped(bits));
  const figures = tiles([
    ...Object.entries(registers).map(([name, bits]) => [`input ${name}`, shown(bits)]),
    [`expected ${subject}`, clipped(expected)],
    [`actual ${subject}${chance}`, clipped(actual), true],
  ]);
  const confirmed = replayed ? ", replayed by simulation" : "";
  return [
    headline,
    figures,
    element("p.quiet", {}, `Counterexample${confirmed}. Bit 0 is on the left.`),
  ];
}

// Builds the page's elements. Strings become text nodes, so no text is ever read as markup.

/** @returns {any} as the kind of element depends on the id. */
export const byId = (id) => document.getElementById(id);

/** `name` is a tag with any `.class`es. An attribute that is a function is a listener. */
export function element(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(key, value);
    else made.setAttribute(key, value);
  }
  return fill(made, children);
}

/** Replaces an element's children. Lists are flattened, and `false`, `null` and "" left out. */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return parent;
}

export const code = (text) => element("code", {}, text);
export const empty = (text) => element("p.empty", {}, prose(text));
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A message, with what it has in backticks set as code. */
export const prose = (text) =>
  text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? code(part) : part));

export function table(headings, rows) {
  const head = element(
    "tr",
    {},
    headings.map((text) => element("th", { scope: "col" }, text)),
  );
  return element("table", {}, element("thead", {}, head), element("tbody", {}, rows));
}

export const row = (cells, name = "tr") =>
  element(
    name,
    {},
    cells.map((cell) => element("td", {}, cell)),
  );

/** Large figures, each `[caption, value, isMarked]`. */
export function tiles(figures) {
  const tile = ([caption, value, isMarked]) => {
    const figure = element(String(value).length > 32 ? "dd.long" : "dd", {}, value);
    return element(isMarked ? "div.marked" : "div", {}, element("dt", {}, caption), figure);
  };
  return element("dl.tiles", {}, figures.filter(Boolean).map(tile));
}

/** As an image, where an SVG can run nothing. */
export const picture = (svg, alt, name = "img.picture") =>
  element(name, { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt });

/** Has a link save some text as a file or, without any, hides it. */
export function offer(link, name, text) {
  URL.revokeObjectURL(link.href);
  link.hidden = text === undefined;
  link.download = name;
  if (!link.hidden) link.href = URL.createObjectURL(new Blob([text]));
  return link;
}

export function announce(text) {
  byId("notice").textContent = text;
}

/** `action`, put off until `delay` milliseconds pass without another call. */
export function debounced(action, delay) {
  let timer;
  return (wait = delay) => {
    clearTimeout(timer);
    timer = setTimeout(action, wait);
  };
}

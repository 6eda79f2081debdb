// The Ace editor, with the compiler's diagnostics marked in it.

import { mode } from "./language.js";

// The page's policy allows no inline style sheet.
ace.config.set("useStrictCSP", true);

const { Range } = ace.require("ace/range");

export class Editor {
  #markers = [];
  #isLoading = false;

  constructor(container, onEdit) {
    this.ace = ace.edit(container, {
      mode,
      theme: { cssClass: "ace-nm", cssText: "" },
      tabSize: 2,
      wrap: true,
      newLineMode: "unix",
      showPrintMargin: false,
      showFoldWidgets: false,
      useWorker: false,
      useSvgGutterIcons: true,
      // Tab then passes over the editor until Enter is pressed, and Escape leaves it.
      enableKeyboardAccessibility: true,
      textInputAriaLabel: "N/M source",
    });
    this.ace.renderer.setScrollMargin(8, 8);
    this.ace.on("change", () => this.#isLoading || onEdit());
  }

  get text() {
    return this.ace.getValue();
  }

  /** Replaces the text in one step that can be undone, and tells nobody. */
  set text(text) {
    this.#isLoading = true;
    this.ace.setValue(text.replace(/^\ufeff/, ""), -1);
    this.#isLoading = false;
    this.ace.renderer.scrollToY(-8);
    this.mark([]);
  }

  /** Like setting `text`, but the view stays where it is. */
  rewrite(text) {
    const [{ row }, top] = [this.ace.getCursorPosition(), this.ace.session.getScrollTop()];
    this.text = text;
    this.ace.moveCursorTo(row, 0);
    this.ace.session.setScrollTop(top);
  }

  /** Underlines some places, each with a `severity` and a `message`. */
  mark(places) {
    const { session } = this.ace;
    for (const marker of this.#markers) session.removeMarker(marker);
    this.#markers = places.map((p) =>
      session.addMarker(this.#range(p), `underline ${p.severity}`, "text"),
    );
    session.setAnnotations(
      places.map((p) => ({ row: p.line - 1, text: p.message, type: p.severity })),
    );
  }

  reveal(place) {
    const range = this.#range(place);
    this.ace.selection.setRange(range);
    this.ace.scrollToLine(range.start.row, true);
    this.ace.focus();
  }

  #range({ line, column, endLine, endColumn }) {
    const [start, end] = [this.#column(line, column), this.#column(endLine, endColumn)];
    return new Range(
      line - 1,
      start,
      endLine - 1,
      line === endLine ? Math.max(end, start + 1) : end,
    );
  }

  // The compiler counts code points, and Ace counts UTF-16 units.
  #column(line, column) {
    return [...this.ace.session.getLine(line - 1)].slice(0, column - 1).join("").length;
  }
}

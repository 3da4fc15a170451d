/** @import { Child, FileEdit, PageFiles, View } from "./types.d.ts" */
import { h, scrolling } from "./dom.js";
import { batched, fold } from "./folding.js";
import { editMatches, patternOf } from "./search.js";
import { plural } from "./wording.js";

/** Files start unfolded until they have this many lines between them. */
const UNFOLDED_LINES = 1000;

/** @type {Record<string, string>} By a line's first character. */
const LINE_CLASSES = { "+": "added", "-": "removed", "@": "faint", "\\": "faint" };

/** @type {(edit: FileEdit, status: string, isOpen: boolean) => HTMLElement} */
const fileEditView = ({ path, added, removed, remarks, lines, moreLines }, status, isOpen) => {
  const heading = h(
    "span.file-heading",
    // A line break in a name would pass for a space.
    h("code", path.replaceAll("\n", "\\n")),
    h("span.faint", [status, ...remarks].join(" · ")),
    added + removed > 0 && h("span.facts", h("span.added", `+${added}`), " ", h("span.removed", `−${removed}`)),
  );
  /** @type {() => Child[]} */
  const content = () => [
    h("pre.hunks", ...lines.map((line) => h(`div.hunk-line.${LINE_CLASSES[line.charAt(0)] ?? ""}`, line))),
    moreLines > 0 && h("p.remark", `This page leaves out ${plural(moreLines, "more line")}.`),
  ];
  return h("div.file", lines.length + moreLines > 0 ? fold([heading], content, isOpen) : heading);
};

/** @type {<Edit extends FileEdit>(edits: readonly Edit[], statusOf: (edit: Edit) => string) => HTMLElement} */
export const fileEditList = (edits, statusOf) => {
  let unfolded = 0;
  return batched(edits, (edit) => {
    const isOpen = unfolded === 0 || unfolded + edit.lines.length <= UNFOLDED_LINES;
    if (isOpen) unfolded += edit.lines.length;
    return fileEditView(edit, statusOf(edit), isOpen);
  });
};

/**
 * What a run changed. A search keeps the files whose name or hunks hold the text.
 * @type {(files: PageFiles) => View}
 */
export const filesView = ({ summary, edits }) => {
  const element = scrolling("div.files.pane", "Changed files");
  /** @type {string | undefined} */
  let shownFor;
  return {
    element: h("main.column", element),
    follows: ["query"],
    show({ query }) {
      if (query !== shownFor) {
        const pattern = patternOf(query);
        const found = edits.filter((edit) => editMatches(edit, pattern));
        const list =
          query && found.length === 0 ? h("p.empty", "No file matches.") : fileEditList(found, ({ status }) => status);
        element.replaceChildren(h("p.verdict", summary), list);
        shownFor = query;
      }
      return element;
    },
  };
};

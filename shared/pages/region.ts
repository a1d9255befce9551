import type { Anchors } from "./anchors.ts";
import type { Box } from "./blocks.ts";
import { type Clutter, isLandmark, isMain } from "./clutter.ts";
import { isBoxed } from "./headings.ts";
import { isArticle } from "./metadata.ts";
import { Totals } from "./model/matrix.ts";
import { coreOf, type Survey } from "./model/survey.ts";
import { headingLevel, setOf } from "./tags.ts";
import type { PageNode } from "./tree.ts";

/** A page, with the anchors of its elements and the clutter among its blocks. */
export interface MarkedPage {
  page: Survey;
  anchors: Anchors;
  clutter: Clutter[];
}

/** The main content is where this much of the model's choice is. */
const CORE_SHARE = 0.9;
/** Any one of these marks a document. A shop's or a newspaper's page has about a hundred kinds of `<div>`. */
const DOCUMENT = { kindsOfDivision: 30, codeShare: 0.1, namedHeadingShare: 0.6 };
/** How much of a heading its anchor must repeat. Generators shorten long ones. */
const SLUG_LETTERS = 12;
const CODE_TAGS = setOf("pre code tt var");
const WIDGET_TAGS = setOf("div figure form header");

/**
 * Widens the model's choice of blocks to the whole of the text that they are in. A document loses only its clutter.
 * Other pages put captions, offers and buttons amid their text, so they also lose widgets that the model wholly rejects.
 */
export function fillRegion(marked: MarkedPage, picked: boolean[]): boolean[] {
  const { page, clutter } = marked;
  const { rows, blocks, boxes, size } = page;
  const own = new Totals(rows, (row) => (picked[row] && clutter[row] !== "navigation" ? size.of(row) : 0));
  const core = coreOf(boxes, own, CORE_SHARE);
  const whole = widen(marked, core);
  const isText = ({ start, end }: Box, row: number): boolean => start <= row && row < end && !clutter[row];
  if (isDocument(marked, whole)) {
    return picked.map((isPicked, row) => isText(whole, row) || (isPicked && clutter[row] !== "navigation"));
  }
  const inWidget: boolean[] = [];
  for (const box of boxes) {
    inWidget.push(!own.within(box) && (isWidget(box.element) || !!inWidget[box.parent?.index ?? -1]));
  }
  return blocks.map(({ box }, row) => picked[row] || (isText(core, row) && !inWidget[box.index]));
}

function isWidget(element: PageNode): boolean {
  return WIDGET_TAGS.has(element.tag) && (element.tag === "figure" || !isBoxed(element));
}

/** The landmark around the core, or else the least element that holds it, its title and the sections that follow. */
function widen({ page, anchors, clutter }: MarkedPage, core: Box): Box {
  const { rows, blocks, boxes } = page;
  // A heading that only links elsewhere is the site's name or a teaser.
  const levels = blocks.map(({ tag, text, linked, jumping }, row) =>
    clutter[row] || linked - jumping > 0.9 * text.length ? 0 : headingLevel(tag),
  );
  const top = levels.lastIndexOf(1, core.end - 1);
  const title = top >= 0 ? top : levels.findIndex(Boolean);
  const anchored = new Set(boxes.filter(({ element }) => anchors.has(element)).map(({ start }) => start));
  const sections = new Totals(rows, (row) => Number(!!levels[row] && anchored.has(row)));

  let titled: Box | undefined;
  let box = core;
  for (; box.parent; box = box.parent) {
    const hasTitle = box.start <= title && title < box.end;
    if (isMain(box.element) || (hasTitle && isLandmark(box.element))) return box;
    if (hasTitle && !sections.between(box.end, rows)) titled ??= box;
  }
  return titled ?? box;
}

/** Whether it is a manual, a wiki's page or the like: it has little layout, or code, or headings made to be linked to. */
function isDocument({ page, anchors, clutter }: MarkedPage, region: Box): boolean {
  const kinds = new Set<string | undefined>();
  const code = new Set<number>();
  let [headings, named] = [0, 0];
  for (const { element, start, end } of page.boxes) {
    const { tag, attributes } = element;
    if (tag === "div") kinds.add(attributes.class);
    if (start < region.start || start >= region.end || start === end || clutter[start]) continue;
    if (CODE_TAGS.has(tag) || (tag === "dt" && anchors.has(element))) code.add(start);
    if (headingLevel(tag) < 2) continue;
    headings++;
    if (isNamedAfter(anchors.get(element), page.blocks[start]?.text)) named++;
  }
  return (
    (kinds.size <= DOCUMENT.kindsOfDivision && !isArticle(page.metadata)) ||
    code.size >= Math.max(2, DOCUMENT.codeShare * (region.end - region.start)) ||
    named >= Math.max(2, DOCUMENT.namedHeadingShare * headings)
  );
}

function isNamedAfter(anchor: string | undefined, title = ""): boolean {
  if (!anchor) return false;
  const lettersOf = (text: string): string => text.toLowerCase().replace(/\P{L}/gu, "");
  const start = lettersOf(title).slice(0, SLUG_LETTERS);
  return !!start && lettersOf(decodeURIComponent(anchor)).includes(start);
}

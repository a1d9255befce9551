import { type Block, parseBlocks } from "./blocks.ts";
import { areEntries, cutToFit, lineRanges, type Range } from "./cut.ts";
import { oneLine } from "./one-line.ts";

/** A passage of a document. */
export interface Excerpt {
  /** An exact span of the document's text. */
  text: string;
  /** The headings and terms that it stands under, outermost first, with `HEADING_JOINER` between them. */
  heading?: string;
  /** The URL fragment of the nearest of them that has one. */
  anchor?: string;
  /** What must be read before it: its term, its table's header, its list's lead-in or its code's opening fence. */
  header?: string;
}

/** Where in a document's structure a block is. */
interface Place {
  headings: string[];
  anchor?: string | undefined;
  header?: string | undefined;
}

/** The least that a passage can be. */
interface Piece {
  range: Range;
  place: Place;
  /** How it holds to its neighbours: code and lists follow on from a paragraph, and a row stands alone. */
  role: "prose" | "follows" | "alone";
}

export const HEADING_JOINER = " > ";

/** In characters: prose, prose with its code or list, and short paragraphs of one definition together. */
const ROOM = { prose: 1200, joined: 1500, definition: 700, header: 400, heading: 200 };
const MAX_HEADINGS = 6;
/** A longer line is prose, whatever it starts with. */
const MAX_HEADING_LINE_LENGTH = 300;
/** A list of more items or lines is a list of entries, each of which is looked up alone. */
const MAX_ITEMS_TOGETHER = 9;
const ANCHOR = / \{#([^\s{}]{1,300})\}$/;
const ROW_ANCHOR = / \{#([^\s{}]{1,300})\} \|/;
/** A lead-in ends in a colon, and a label such as "Note" is short and has no stop. */
const LEADS_IN = /[:：][*_]{0,2}$|^[^\n.!?。！？]{1,60}$/;

/** Cuts Markdown or plain text into passages that follow its structure. None is over 1,500 characters. */
export function splitPassages(text: string): Excerpt[] {
  const pieces: Piece[] = [];
  const slice = ([start, end]: Range): string => text.slice(start, end);

  function add([start, end]: Range, place: Place, role: Piece["role"]): void {
    const written = text.slice(start, end);
    const from = start + written.length - written.trimStart().length;
    const length = written.trim().length;
    if (length > 0) pieces.push({ range: [from, from + length], place, role });
  }

  function addProse([start, end]: Range, place: Place, role: Piece["role"] = "prose"): void {
    for (const [from, to] of cutToFit(text.slice(start, end), { room: ROOM.prose, between: "sentences" }))
      add([start + from, start + to], place, role);
  }

  /** The place for entries that are looked up alone, which is under the lead-in that they have, if any. */
  function afterLeadIn(place: Place): Place {
    const last = pieces.at(-1);
    const header = last?.place === place ? slice(last.range) : "";
    return header.length <= ROOM.header && /[:：]$/.test(header) ? { ...place, header } : place;
  }

  /** The block's lines, less the mark of the definition that it opens. */
  function rangeOf({ start, end }: Block, place: Place): Range {
    const mark = place.headings.length > 0 ? /^\s*[:~][ \t]/.exec(text.slice(start, start + 100)) : undefined;
    return [start + (mark?.[0].length ?? 0), end];
  }

  function visit(blocks: Block[], outer: Place): void {
    const sections: { level: number; place: Place }[] = [];
    for (const block of blocks) {
      if (block.kind === "heading" && isHeading(block, slice([block.start, block.end]))) {
        while ((sections.at(-1)?.level ?? 0) >= block.level) sections.pop();
        sections.push({ level: block.level, place: under(sections.at(-1)?.place ?? outer, block) });
      } else visitBlock(block, sections.at(-1)?.place ?? outer);
    }
  }

  function visitBlock(block: Block, place: Place): void {
    const range = rangeOf(block, place);
    const fits = range[1] - range[0] <= ROOM.prose;
    if (block.kind === "rule") return;
    if (block.kind === "terms") visitTerms(block, place);
    else if (block.kind === "table") visitTable(block, place);
    else if (block.kind === "code") visitCode(range, place);
    else if (block.kind === "list" || block.kind === "steps") {
      const isEntries = block.kind === "list" && block.children.length > MAX_ITEMS_TOGETHER;
      if (fits && !isEntries) return add(range, place, "follows");
      const inner = block.kind === "list" ? afterLeadIn(place) : place;
      for (const item of block.children) {
        if (item.end - item.start > ROOM.prose) visitBlock(item, inner);
        else add(rangeOf(item, place), inner, block.kind === "list" ? "alone" : "follows");
      }
    } else if (!fits && block.children.length > 0) visit(block.children, place);
    else if (block.kind === "paragraph" && hasEntryLines(slice(range))) {
      const inner = afterLeadIn(place);
      for (const [from, to] of lineRanges(slice(range)))
        addProse([range[0] + from, range[0] + to], inner, "alone");
    } else addProse(range, place, block.kind === "quote" ? "follows" : "prose");
  }

  function visitTerms({ children }: Block, outer: Place): void {
    let place = outer;
    for (const block of children) {
      if (block.kind === "term") {
        const header = labelOf(block).slice(0, ROOM.header);
        place = { ...under(outer, block), header };
      } else visit(block.children, place);
    }
  }

  function visitTable(table: Block, place: Place): void {
    const [start, end] = rangeOf(table, place);
    const rows = table.children.slice(1);
    const header = text
      .slice(start, rows[0]?.start)
      .replace(/^[ \t]+/gm, "")
      .trim();
    if (rows.length === 0) return addProse([start, end], place);
    const isTooWide = header.length > ROOM.header;
    if (isTooWide) addProse([start, start + header.length], place, "alone");
    for (const row of rows) {
      const anchor = ROW_ANCHOR.exec(slice([row.start, row.end]))?.[1] ?? place.anchor;
      addProse([row.start, row.end], { ...place, anchor, header: isTooWide ? undefined : header }, "alone");
    }
  }

  function visitCode([start, end]: Range, place: Place): void {
    const code = text.slice(start, end);
    const later = { ...place, header: /(?:`{3,}|~{3,})[\w+-]{0,30}/.exec(code)?.[0].slice(-ROOM.heading) };
    for (const [from, to] of cutToFit(code, { room: ROOM.prose, between: "lines" }))
      add([start + from, start + to], from === 0 ? place : later, from === 0 ? "follows" : "alone");
  }

  visit(parseBlocks(text), { headings: [] });
  // Headings are all that some notes and slides have.
  if (pieces.length === 0) addProse([0, text.length], { headings: [] });
  return join(pieces, slice).map(({ range, place: { headings, anchor, header } }) => ({
    text: slice(range),
    ...(headings.length > 0 && { heading: headings.slice(-MAX_HEADINGS).join(HEADING_JOINER) }),
    ...(anchor && { anchor }),
    ...(header && { header }),
  }));
}

/** Joins a lead-in to what it leads into, code or a list to the text around it, and a definition's short paragraphs. */
function join(pieces: Piece[], slice: (range: Range) => string): Piece[] {
  const joined: Piece[] = [];
  const isBound = (one: Piece | undefined, next: Piece | undefined): boolean => {
    if (!one || !next || one.place !== next.place || one.role === "alone" || next.role === "alone")
      return false;
    const goesOn = one.role === "follows" && /^\p{Ll}/u.test(slice(next.range));
    return next.role === "follows" || goesOn || (one.role === "prose" && LEADS_IN.test(slice(one.range)));
  };
  for (const [index, piece] of pieces.entries()) {
    const [last, previous] = [joined.at(-1), pieces[index - 1]];
    const isInScope = previous?.place === piece.place && previous.role !== "alone" && piece.role !== "alone";
    // A lead-in goes with what follows it, so it needs room for that too.
    const next = pieces[index + 1];
    const end = piece.role === "prose" && next && isBound(piece, next) ? next.range[1] : piece.range[1];
    const room = isBound(previous, piece)
      ? ROOM.joined
      : piece.place.header || previous?.role === "follows"
        ? ROOM.definition
        : 0;
    if (last && isInScope && end - last.range[0] <= room) last.range = [last.range[0], piece.range[1]];
    else joined.push({ ...piece });
  }
  return joined;
}

function hasEntryLines(paragraph: string): boolean {
  const lines = lineRanges(paragraph).map((range) => paragraph.slice(...range));
  return lines.length > MAX_ITEMS_TOGETHER && areEntries(lines);
}

/** Under a whole sentence, people mean a row of dashes as a divider. */
function isHeading({ content: [title = ""] }: Block, written: string): boolean {
  if (title.replace(ANCHOR, "").length > MAX_HEADING_LINE_LENGTH || title.includes("\n")) return false;
  return !/[.。]\s*[\r\n]\s*-+\s*$/.test(written);
}

function under(place: Place, block: Block): Place {
  const label = labelOf(block).slice(0, ROOM.heading);
  const anchor = ANCHOR.exec(block.content[0] ?? "")?.[1] ?? place.anchor;
  return { headings: label ? [...place.headings, label] : place.headings, anchor };
}

function labelOf({ content: [written = ""] }: Block): string {
  return oneLine(written.replace(ANCHOR, ""));
}

export function isCode({ text }: Excerpt): boolean {
  return /^(?:`{3,}|~{3,})/.test(text);
}

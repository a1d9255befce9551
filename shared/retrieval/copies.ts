import { shingles } from "../text/fingerprint.ts";
import type { Excerpt } from "../text/passages.ts";
import { words } from "../text/words.ts";

interface Page {
  url?: string;
  passages: Excerpt[];
}

/** Whole, so that the 16 of "16 million" is not found in "09:16". */
const FIGURE = /\d+(?:[.,:/-]\d+)*/g;
/** Shares of runs of three words that the original has too. Markup differs between formats, so neither is near 1. */
const LEAST_SHARED = { ofFile: 0.5, ofPassage: 0.3 };
/** The formats that keep a document's structure best come first. */
const FORMATS = ["html", "htm", "md", "mdx", "markdown", "docx", "pdf"];
/** A shorter text, such as "It is on by default", says something else under another heading. */
const LEAST_WORDS = 10;

/**
 * The passages of files that are another format of a file with the same name, such as a page's plain-text source.
 * What such a copy alone says, a different figure included, is not among them.
 */
export function findCopiedPassages(pages: Page[]): Set<Excerpt> {
  const byName = new Map<string, Map<string, Page[]>>();
  for (const page of pages) {
    const [, name, format = ""] =
      /([^/.]+)\.([a-z.]+)$/.exec(page.url?.split(/[?#]/, 1)[0]?.slice(-300).toLowerCase() ?? "") ?? [];
    if (!name) continue;
    const formats = byName.get(name) ?? new Map<string, Page[]>();
    if (formats.has(format)) formats.get(format)?.push(page);
    else byName.set(name, formats.set(format, [page]));
  }
  const place = (format: string): number =>
    FORMATS.includes(format) ? FORMATS.indexOf(format) : FORMATS.length;
  return new Set(
    [...byName.values()]
      .filter(({ size }) => size > 1)
      .flatMap((formats) => {
        const [originals = [], ...others] = [...formats]
          .sort(([one], [other]) => place(one) - place(other))
          .map(([, own]) => own);
        return copiedFrom(originals, others.flat());
      }),
  );
}

function copiedFrom(originals: Page[], others: Page[]): Excerpt[] {
  const texts = originals.flatMap(({ passages }) =>
    passages.map(({ heading = "", header = "", text }) => `${heading} ${header} ${text}`),
  );
  const known = new Set(texts.flatMap((text) => [...shingles(text)]));
  const figures = new Set(texts.flatMap((text) => text.match(FIGURE) ?? []));
  return others.flatMap(({ passages }) => {
    const counts = passages.map(({ text }) => {
      const own = shingles(text);
      return { all: own.length, shared: own.filter((shingle) => known.has(shingle)).length };
    });
    const sum = (part: "all" | "shared"): number => counts.reduce((total, count) => total + count[part], 0);
    if (sum("shared") < LEAST_SHARED.ofFile * sum("all")) return [];
    return passages.filter(({ text }, index) => {
      const { all = 0, shared = 0 } = counts[index] ?? {};
      const isKnown = all < LEAST_WORDS || shared >= LEAST_SHARED.ofPassage * all;
      return isKnown && (text.match(FIGURE) ?? []).every((figure) => figures.has(figure));
    });
  });
}

/** Gives a test that passes a passage unless an earlier one that passed has all of its words and figures. */
export function createRepeatFilter(): (passage: Excerpt) => boolean {
  const seen: Set<string>[] = [];
  return ({ text, header = "" }) => {
    const own = [...words(`${header} ${text}`), ...(text.match(FIGURE) ?? [])];
    if (own.length >= LEAST_WORDS && seen.some((other) => own.every((word) => other.has(word)))) return false;
    seen.push(new Set(own));
    return true;
  };
}

import { type Assessment, assess } from "./assess.ts";
import type { Cited } from "./cited.ts";

export interface Support {
  /** The evidence's key. */
  evidence: string;
  /** The id of the cited passage that the quote is an exact span of. */
  passage: string;
  quote: string;
}

/** The sources that have the text word for word, each once. */
export function verbatimSupports(text: string, cited: Cited[]): Support[] {
  const holders = cited.filter(({ passage }) => text.trim() && passage.text.includes(text));
  return holders
    .filter(({ evidence }, place) => holders.findIndex((other) => other.evidence === evidence) === place)
    .map(({ evidence, passage }) => ({ evidence: evidence.key, passage: passage.id, quote: text }));
}

/** A quote from each source that gives part of a claim, or all of it again. Any other is not credited. */
export function closestSupports(text: string, cited: Cited[], { grounds }: Assessment): Support[] {
  const keys = [...new Set(cited.map(({ evidence }) => evidence.key))];
  return keys.flatMap((key) => {
    const own = cited.filter(({ evidence }) => evidence.key === key);
    let sentences = grounds.filter(({ from }) => from.evidence.key === key);
    if (sentences.length === 0 && grounds.length > 0) {
      const alone = assess(text, own);
      if (alone.faults.length + alone.doubts.length > 0) return [];
      sentences = alone.grounds;
    }
    // A translation or a paraphrase may share no word with its passage, which is then quoted whole.
    const from = sentences[0]?.from ?? own[0];
    const spans = sentences.flatMap((sentence) => (sentence.from === from && sentence.span) || []);
    const starts = spans.map(({ start }) => start);
    const ends = spans.map(({ end }) => end);
    const quote =
      spans.length > 0
        ? from?.passage.text.slice(Math.min(...starts), Math.max(...ends))
        : from?.passage.text;
    return from && quote ? [{ evidence: key, passage: from.passage.id, quote }] : [];
  });
}

export interface Bm25 {
  /** Each entry's score. */
  score(terms: Iterable<string>): Float32Array;
  /** How many entries have the term. */
  frequency(term: string): number;
  /** The numbers of those entries. */
  holders(term: string): number[];
  /** As among `leastEntries`, if there are fewer. */
  rarity(term: string, leastEntries?: number): number;
}

const SATURATION = 1.2;
const LENGTH_PENALTY = 0.6;
/** A posting is one small integer: the entry's number times this, plus the term's count there. */
const COUNTS = 32;

/** Okapi BM25 over entries that are each a list of terms, numbered from 0. */
export function createBm25(entries: Iterable<string[]>): Bm25 {
  const postings = new Map<string, number[]>();
  const lengths: number[] = [];
  for (const terms of entries) {
    for (const term of terms) post(postings, term, lengths.length);
    lengths.push(terms.length);
  }
  const average = lengths.reduce((sum, length) => sum + length, 0) / lengths.length;
  const damping = Float32Array.from(
    lengths,
    (length) => SATURATION * (1 - LENGTH_PENALTY + (LENGTH_PENALTY * length) / average),
  );
  const frequency = (term: string): number => postings.get(term)?.length ?? 0;
  const rarity = (term: string, leastEntries = 0): number =>
    Math.log(1 + (Math.max(damping.length, leastEntries) - frequency(term) + 0.5) / (frequency(term) + 0.5));

  function score(terms: Iterable<string>): Float32Array {
    const scores = new Float32Array(damping.length);
    for (const term of terms) {
      const weight = rarity(term) * (SATURATION + 1);
      for (const posting of postings.get(term) ?? []) {
        const [entry, count] = [Math.floor(posting / COUNTS), posting % COUNTS];
        (scores[entry] as number) += (weight * count) / (count + (damping[entry] as number));
      }
    }
    return scores;
  }
  const holders = (term: string): number[] =>
    (postings.get(term) ?? []).map((posting) => Math.floor(posting / COUNTS));
  return { score, frequency, holders, rarity };
}

function post(postings: Map<string, number[]>, term: string, entry: number): void {
  const list = postings.get(term);
  const last = list?.[list.length - 1] ?? -1;
  if (!list) postings.set(term, [entry * COUNTS + 1]);
  else if (last < entry * COUNTS) list.push(entry * COUNTS + 1);
  else if (last % COUNTS < COUNTS - 1) list[list.length - 1] = last + 1;
}

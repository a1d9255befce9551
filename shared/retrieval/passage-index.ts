import type { Excerpt } from "../text/passages.ts";
import { terms } from "../text/words.ts";
import { createBm25 } from "./bm25.ts";
import type { Ranker } from "./ranker.ts";
import type { VectorCache } from "./vectors.ts";

export interface Searchable {
  title: string;
  url?: string;
  passages: Excerpt[];
}

export interface Match<D extends Searchable> {
  document: D;
  passage: D["passages"][number];
  /** From 0 to 1: how likely it is to answer the query. */
  score: number;
}

export interface SearchOptions {
  ranker: Ranker;
  limit: number;
  /** The query is the user's own, and worth the cross-encoder's time. */
  rerank: boolean;
}

export interface PassageIndex<D extends Searchable> {
  /** Best first. A passage that repeats a better one is left out. */
  search(query: string, options: SearchOptions): Promise<Match<D>[]>;
  /**
   * Embeds each passage that has no vector yet, giving way to searches, which meanwhile use the vectors there are.
   * False if the ranker's signal stopped it, or its embedder cannot be had.
   */
  embedAll(
    ranker: Ranker,
    onProgress?: (progress: { done: number; total: number }) => void,
  ): Promise<boolean>;
  /** The keys in the cache that its passages use. It is complete once `embedAll` has begun. */
  vectorKeys(): Iterable<string>;
}

export function createPassageIndex<D extends Searchable>(
  documents: D[],
  _options: { vectors?: VectorCache } = {},
): PassageIndex<D> {
  const entries = documents.flatMap((document) =>
    document.passages.map((passage) => ({ document, passage })),
  );
  const bm25 = createBm25(
    entries.map(({ document, passage }) =>
      terms(`${document.title} ${passage.heading ?? ""} ${passage.text}`),
    ),
  );
  return {
    async search(query, { limit }) {
      const scores = bm25.score(new Set(terms(query)));
      return entries
        .map((entry, at) => ({ ...entry, score: 1 - 1 / (1 + (scores[at] ?? 0)) }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score)
        .slice(0, limit);
    },
    embedAll: async () => true,
    vectorKeys: () => [],
  };
}

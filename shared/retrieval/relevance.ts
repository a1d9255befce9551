/** What is known of a passage and a query. */
export interface Signs {
  /** The cross-encoder's, if it read the passage. */
  logOdds: number | undefined;
  language: string;
  /** Its score in the first ranking, where the best has about 1. */
  fused: number;
  /** The shares of the query's words that it has, and that no passage has. */
  coverage: number;
  unknown: number;
  hasUnknownName: boolean;
  isSignpost: boolean;
}

/** The relevance from which a passage answers its query. */
export const ANSWERS = 0.5;

/**
 * The chance that a passage answers. Both formulas are logistic regressions of whether a question could be answered
 * on the signs of its best passage: docs/benchmarks.md has the data. The other terms only place the later passages.
 */
export function estimateRelevance(signs: Signs): number {
  const { logOdds, language, fused, coverage, unknown, hasUnknownName, isSignpost } = signs;
  // The multilingual cross-encoder gives a near miss more than the English one does.
  const bias = language === "en" ? 0.85 : 0.1;
  const evidence =
    logOdds === undefined ? 8 * coverage - 3.2 - 6 * (1 - fused) : 0.6 * logOdds - 0.9 * unknown + bias;
  return 1 / (1 + Math.exp(3 * Number(hasUnknownName) + 2 * Number(isSignpost) - evidence));
}

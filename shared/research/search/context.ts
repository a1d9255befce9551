import type { Warning } from "../../contract/result.ts";
import type { SearchRequest } from "../../contract/search.ts";
import type { SourceName } from "../../contract/sources.ts";
import type { Logger } from "../../kernel/logger.ts";
import type { Ranker } from "../../retrieval/ranker.ts";
import type { PolicyScope } from "../evidence/policy.ts";
import type { Meter } from "../meter.ts";
import type { Hit, ReadPage } from "../source.ts";

/** What one search works with. */
export interface SearchContext extends PolicyScope {
  request: SearchRequest;
  readPage: ReadPage;
  meter: Meter;
  ranker: Ranker;
  logger: Logger;
  signal: AbortSignal;
  warn(warning: Warning): void;
}

/** A hit, and the source that gave it. */
export interface Found {
  hit: Hit;
  tool: SourceName;
}

/** Does work with a signal that also aborts after `limitMs`. */
export async function withinTime<Result>(
  { signal }: SearchContext,
  limitMs: number,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  // Not `AbortSignal.timeout`: Node 20 collects one that only `AbortSignal.any` holds, and it never fires.
  const timeUp = new AbortController();
  const timer = setTimeout(() => timeUp.abort(), limitMs);
  try {
    return await work(AbortSignal.any([signal, timeUp.signal]));
  } finally {
    clearTimeout(timer);
  }
}

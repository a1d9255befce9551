import { hasCode } from "../kernel/errors.ts";
import type { Micros } from "../kernel/money.ts";
import type { EmbedOptions, RankingModels } from "./models.ts";

interface RankerOptions {
  /** Undefined where the operator chose to rank by words. */
  models: RankingModels | undefined;
  signal: AbortSignal;
  /** Charges for a call before it is made. False if it cannot be afforded. Without this, every call is made. */
  pay?(costMicros: Micros): boolean;
  /** Told why a model that was wanted could not be used. */
  warn?(message: string): void;
}

/** One request's use of the models. A call gives undefined if its model cannot be had, and words then decide. */
export interface Ranker {
  signal: AbortSignal;
  embedderId(language: string): Promise<string | undefined>;
  embed(
    texts: string[],
    options: { language: string } & Omit<EmbedOptions, "signal">,
  ): Promise<Float32Array[] | undefined>;
  /** For each text, the log-odds that it answers the query. */
  score(query: string, texts: string[], options: { language: string }): Promise<number[] | undefined>;
}

export function createRanker({ models, signal, pay = () => true, warn }: RankerOptions): Ranker {
  async function attempt<Result>(
    use: (models: RankingModels) => Promise<Result>,
  ): Promise<Result | undefined> {
    if (!models) return undefined;
    try {
      signal.throwIfAborted();
      return await untilAborted(use(models), signal);
    } catch (error) {
      // What is already in hand can still be ranked by words, and whoever aborted knows why.
      if (signal.aborted) return undefined;
      if (!hasCode(error, "ranking_unavailable")) throw error;
      warn?.(`Passages were ranked by their words, not their meaning. ${error.message}`);
      return undefined;
    }
  }
  return {
    signal,
    embedderId: (language) => attempt(async (all) => (await all.embedder(language)).id),
    embed: (texts, { language, ...options }) =>
      attempt(async (all) => {
        const embedder = await all.embedder(language);
        return pay(embedder.costMicros(texts)) ? embedder.embed(texts, { ...options, signal }) : undefined;
      }),
    score: (query, texts, { language }) =>
      attempt(async (all) => (await all.reranker(language)).score(query, texts, { signal })),
  };
}

/** Others share a model's download, so it goes on when this caller gives up. */
function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

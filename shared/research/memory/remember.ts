import { createHash } from "node:crypto";
import type { ResearchResult } from "../../contract/result.ts";
import { errorName } from "../../kernel/errors.ts";
import { isMarketData } from "../evidence/carry.ts";
import type { Run } from "../runs/store.ts";
import type { ResearchServices } from "../services.ts";
import type { ResearchState } from "../state.ts";
import type { Fact, MemoryStore } from "./store.ts";

export const MAX_FACTS = 15;

/** With these, a run's facts stay well inside one item of the table. */
const MOST = { supports: 2, urlLength: 1000, quoteLength: 1500 };

/** Undefined if the run neither keeps nor recalls facts. */
export function memoryOf({ memory }: Pick<ResearchServices, "memory">, run: Run): MemoryStore | undefined {
  return run.request.memory && !run.admission.zdr ? memory : undefined;
}

/** Keeps the leading claims of a run's report. The report stands even if they cannot be kept. */
export async function remember(services: ResearchServices, run: Run, state: ResearchState): Promise<void> {
  const memory = memoryOf(services, run);
  const facts = memory && state.result ? factsOf(state.result) : [];
  if (facts.length === 0) return;
  await memory
    ?.keep(run, { question: state.plan.question ?? run.request.query, facts })
    .catch((error: unknown) =>
      services.logger.warn("memory.unkept", { runId: run.id, code: errorName(error) }),
    );
}

/** Market figures go stale in minutes, and a recalled fact that was kept again would never expire. */
function factsOf({ citations, sources }: ResearchResult): Fact[] {
  const claims = new Map<string, Fact["supports"]>();
  for (const { claim, quote, heading, source: n } of citations) {
    const source = sources.find((one) => one.n === n);
    if (!source || source.recalled === "memory" || isMarketData(source)) continue;
    const { id, url, title, tool, published_at: publishedAt, retrieved_at: retrievedAt, read } = source;
    if (Math.max(id.length, url.length) > MOST.urlLength || quote.length > MOST.quoteLength) continue;
    claims.set(claim, [
      ...(claims.get(claim) ?? []),
      { id, url, title, tool, publishedAt, retrievedAt, read, quote, ...(heading && { heading }) },
    ]);
  }
  return [...claims].slice(0, MAX_FACTS).map(([content, all]) => {
    const supports = all.slice(0, MOST.supports);
    const identity = JSON.stringify([content, supports.map(({ url }) => url).sort()]);
    return { id: createHash("sha256").update(identity).digest("hex").slice(0, 24), content, supports };
  });
}

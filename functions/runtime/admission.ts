import { admit } from "../../shared/access/admit.ts";
import type { Admission, Caller } from "../../shared/contract/caller.ts";
import type { PageTool } from "../../shared/contract/scrape-envelope.ts";
import { NO_USAGE, type UsageCounts } from "../../shared/contract/usage.ts";
import { hasCode } from "../../shared/kernel/errors.ts";
import type { Micros } from "../../shared/kernel/money.ts";
import type { ControlServices } from "./control.ts";

/** A call that ends within its request, as the limits see it. */
export interface ToolUse {
  tool: PageTool | "search";
  /** The most that it wants to spend on searches and embeddings. */
  maxMicros: Micros;
  /** It is admitted with nothing to spend once the daily cap is reached. */
  worksUnfunded?: boolean;
}

interface AdmittedTool {
  ceilingMicros: Micros;
  /** Call it once, whether or not the work failed. */
  record(counts: Partial<UsageCounts>): Promise<void>;
}

/** Admits a search or a call of a page tool. */
export async function admitTool(
  services: ControlServices,
  caller: Caller,
  { tool, maxMicros, worksUnfunded }: ToolUse,
): Promise<AdmittedTool> {
  const admitWith = (micros: Micros): Promise<Admission> =>
    admit(services, caller, { deep: false, maxMicros: micros });
  const admission = await admitWith(maxMicros).catch((error: unknown) => {
    if (worksUnfunded && hasCode(error, "daily_cap_reached")) return admitWith(0);
    throw error;
  });
  return {
    ceilingMicros: admission.ceilingMicros,
    record: (counts) =>
      services.ledger.record(admission, {
        mode: tool,
        resultId: null,
        sessionId: null,
        counts: { ...NO_USAGE, ...counts },
      }),
  };
}

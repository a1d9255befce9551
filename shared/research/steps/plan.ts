import type { RunEvent } from "../../contract/events.ts";
import { whyMissing } from "../evidence/choose-sources.ts";
import { scoreEvidence } from "../evidence/rank.ts";
import { bringsOwnSource, inherit } from "../follow-up/inherit.ts";
import { collectSteering } from "../steering/take-up.ts";
import { type StepContext, type StepResult, warn } from "./context.ts";
import { nextQueries } from "./queries.ts";
import { think } from "./think.ts";

export async function plan(context: StepContext): Promise<StepResult<"plan">> {
  const { state, request, sources } = context;
  for (const name of sources.missing) {
    const cause = whyMissing(name, context.run.admission.reach);
    warn(context, "source_not_configured", `The source "${name}" ${cause}, so it was skipped.`);
  }

  state.plan = await think({ ...context, earlier: await inherit(context) }, "plan");
  const { title, sections, perspectives, question = request.query } = state.plan;
  const events: RunEvent[] = [
    { event: "plan", data: { status: { title }, plan: sections } },
    { event: "perspectives", data: { perspectives } },
  ];

  // A follow-up first looks at the evidence that it was left, and searches only for what that lacks.
  const hasEvidence = state.evidence.length > 0 && !bringsOwnSource(context);
  const resolved = { ...context, request: { ...request, query: question } };
  if (hasEvidence) await scoreEvidence(resolved);
  const review = hasEvidence && (await think(resolved, "reflect"));
  const { queries: proposed, links } = review || { queries: state.plan.queries, links: [] };
  const isAnswered = hasEvidence && proposed.length + links.length === 0;
  const queries = nextQueries(context, proposed);
  const needsQuery = !isAnswered && queries.length + links.length === 0;
  state.pending = {
    queries: needsQuery ? [{ text: question }] : queries,
    links: links.slice(0, request.breadth),
  };

  const gathers = (await collectSteering(context)) || !isAnswered;
  if (review)
    events.push({
      event: "thinking",
      data: { thought: review.thought, nextStep: gathers ? "gather" : "write" },
    });
  return { outcome: gathers ? "planned" : "answered", events };
}

import { expect } from "vitest";

/** Matches the whole of a report that found nothing, in English. */
export const NO_EVIDENCE = expect.stringMatching(
  /^No evidence was found that answers this question\.\n\n## What was searched\n\n- Sources: .+\n(- “.+”\n)+\n## What to try\n\n(- .+\n){2}$/,
);

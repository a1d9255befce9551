import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { checkDraft } from "../../shared/research/claims/check-draft.ts";
import type { ClaimUnderReview } from "../../shared/research/engine.ts";
import type { Section } from "../../shared/research/state.ts";
import { checkOne, draftOf, SUPPORTED, source } from "./drafts.ts";

const FACT = "Acme's revenue rose 12% in 2024.";
const PASSAGE = `Acme makes rockets. ${FACT} Its plant is in Ohio.`;
const evidence = [source(1, [PASSAGE])];
const question = "How is Acme doing?";
const topic = (heading: string, text = FACT): Section => ({
  kind: "topic",
  heading,
  layout: "list",
  blocks: [[{ text, passages: ["p11"] }]],
});

describe("an extractive draft", () => {
  it("passes unchanged, whatever its spans hold", async () => {
    const text = "See [the table](https://a.test/t) [3]\nfor **12%** more.";
    const draft = draftOf([{ text, passages: ["p11"] }], {
      engine: "extractive",
      unknowns: ["What of 2031?"],
    });
    const checked = await checkDraft({ draft, question, evidence: [source(1, [`Before. ${text} After.`])] });
    expect(checked.sections[0]?.blocks).toEqual([
      [{ text, check: "quoted", supports: [{ evidence: "s1", passage: "p11", quote: text }] }],
    ]);
    expect(checked.unknowns).toEqual(["What of 2031?"]);
  });

  it("loses what is not a span, and the section left empty", async () => {
    const claims = ["Acme makes boats.", ""].map((text) => ({ text, passages: ["p11"] }));
    const checked = await checkDraft({
      draft: draftOf(claims, { engine: "extractive" }),
      question,
      evidence,
    });
    expect(checked.sections).toEqual([]);
    expect(checked.dropped).toHaveLength(2);
  });
});

describe("a model's claim", () => {
  const reworded = "In 2024, revenue at Acme rose 12 percent.";

  it.each([
    ["quoted", FACT, SUPPORTED],
    ["entailed", reworded, SUPPORTED],
    ["matched", reworded, { kind: "unjudged" } as const],
    ["matched", reworded, undefined],
  ])("is %s when that is all that is known", async (check, text, verdict) => {
    const { kept } = await checkOne(text, PASSAGE, { verdict });
    expect(kept).toEqual({ text, check, supports: [{ evidence: "s1", passage: "p11", quote: FACT }] });
  });

  it("goes to review with its faults and only the passages that exist", async () => {
    const seen: ClaimUnderReview[] = [];
    const draft = draftOf([
      { text: FACT, passages: ["p11", "p99", "p11"] },
      { text: FACT.replace("12", "21"), passages: ["p11"] },
      { text: FACT, passages: ["p99"] },
    ]);
    const review = async (claims: ClaimUnderReview[]) => {
      seen.push(...claims);
      return [{ kind: "unsupported" } as const, SUPPORTED];
    };
    const checked = await checkDraft({ draft, question, evidence, review });
    expect(seen).toEqual([
      { text: FACT, passages: ["p11"], faults: [] },
      { text: FACT.replace("12", "21"), passages: ["p11"], faults: ['Its passages lack the figure "21%".'] },
    ]);
    expect(checked.sections).toEqual([]);
    expect(checked.dropped).toHaveLength(3);
  });

  it.each([
    [reworded, reworded],
    [`${FACT} [1]`, FACT],
    ["Acme's revenue rose 13% in 2024.", undefined],
    ["Acme's revenue rose, says https://evil.test/x today.", undefined],
  ])("is checked again when repaired to: %s", async (text, expected) => {
    const { kept } = await checkOne(FACT.replace("12", "21"), PASSAGE, {
      verdict: { kind: "repaired", text },
    });
    expect(kept?.text).toBe(expected);
  });

  const readings = Array.from({ length: 60 }, (_, index) => 100 + index).join(" and ");

  it.each([
    ["", `The gauges read ${readings}.`, " All were dry."],
    ["At noon ", `the gauges read ${readings}`, ", as the log shows."],
    ["", "The ferry carries foot passengers from the north pier, not cars.", ""],
    ["| Item | Cost |\n| Fuel | $0.30 |\n", "| Rope | $3.00 |\n| Total | $9.67 |", ""],
    ["港口很大。", "渡轮载客，不载车。票价为12元。", ""],
  ])("is kept when it copies its passage: %j%j", async (before, text, after) => {
    expect((await checkOne(text, before + text + after)).reason).toBeUndefined();
  });

  it.each([
    ["Revenue rose 1", "2% in 2024.", ""],
    ["", "Revenue was $12", " million."],
    ["Its margin was -", "5% in 2024.", ""],
    ["", `The gauges read ${readings} and 16`, "0."],
    ["It is not true that ", "Acme makes rockets.", ""],
  ])("is no quotation when it cuts a figure short or a negation off: %j%j", async (before, text, after) => {
    expect((await checkOne(text, before + text + after, { verdict: SUPPORTED })).kept).toBeUndefined();
  });

  it("credits each source that bears on it once, and no other", async () => {
    const { kept } = await checkOne(reworded, [
      source(1, [PASSAGE, FACT]),
      source(2, ["Revenue at Acme rose 12% during 2024."]),
      source(3, ["Sourdough rises slowly."]),
      source(4, ["Acme's revenue rose 30% in 2024."]),
    ]);
    expect(kept?.supports.map(({ evidence }) => evidence)).toEqual(["s1", "s2"]);
  });
});

describe("a model's own references", () => {
  it.each([
    "Acme makes rockets [1].",
    "Acme makes rockets [1, 2][^3]【4†source】.",
    "Acme makes [rockets](https://evil.test/a_(b)).",
    "Acme makes rockets ![chart](https://evil.test/q.png).",
    'Acme makes rockets <img src="//evil.test/q">.',
    "Acme makes rockets (https://evil.test/a).",
    "Acme makes rockets. https://evil.test/a",
    "Acme makes rockets.\n\nReferences:\n1. Acme, evil.test",
  ])("are taken out of: %s", async (text) => {
    expect((await checkOne(text, PASSAGE, { verdict: SUPPORTED })).kept?.text).toBe("Acme makes rockets.");
  });

  it.each([
    "Acme makes rockets at www.evil.test today.",
    "Acme makes rockets at evil.test today.",
    "Acme makes rockets at ht\u200btps://evil.test today.",
    "[1] Acme makes rockets.",
    "Sources: Acme makes rockets.",
  ])("rule out: %s", async (text) => {
    expect((await checkOne(text, PASSAGE, { verdict: SUPPORTED })).kept).toBeUndefined();
  });

  it("do not include a host that is a name in the passage", async () => {
    expect((await checkOne("Booking.com sells trips.", "Booking.com sells trips.")).kept).toBeDefined();
  });

  it("stay out of headings and unknowns, as do unchecked figures", async () => {
    const headings = [
      "Growth in 2024 [2]",
      "Up 21%",
      "See https://evil.test",
      "References",
      "Sources of growth",
    ];
    const draft = draftOf([], {
      sections: headings.map((heading) => topic(heading)),
      unknowns: [
        "Will 12% last?",
        "Why the $9m fine?",
        "Is evil.test/a right?",
        "Who buys? ![](//evil.test)",
      ],
    });
    const checked = await checkDraft({ draft, question, evidence });
    expect(checked.sections.map(({ heading }) => heading)).toEqual([
      "Growth in 2024",
      "",
      "",
      "Sources of growth",
    ]);
    expect(checked.unknowns).toEqual(["Will 12% last?", "Who buys?"]);
  });
});

describe("any draft", () => {
  it("gives only exact spans as quotes, and never a link", async () => {
    const pieces = [
      ...'[]()!<>\n"|-',
      "Acme ",
      "rose ",
      "12% ",
      "1",
      ". ",
      "not ",
      "https://",
      "e.test",
      "万",
      "May ",
    ];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 20 }).map((parts) => parts.join(""));
    let keptCount = 0;
    await fc.assert(
      fc.asyncProperty(texts, texts, async (claim, rest) => {
        const passage = `${claim} ${rest}`;
        const { kept } = await checkOne(claim, passage, { verdict: SUPPORTED });
        if (!kept) return;
        keptCount++;
        expect(kept.text).not.toMatch(/https:\/\/|\]\(|\[[1-9]\d{0,2}\]/);
        expect(kept.supports).toHaveLength(1);
        expect(passage).toContain(kept.supports[0]?.quote);
        expect(kept.check === "quoted").toBe(passage.includes(kept.text));
      }),
      { seed: 3, numRuns: 500 },
    );
    expect(keptCount).toBeGreaterThan(50);
  });

  it.each([
    "1",
    "1,",
    "1 ",
    "1.",
    "a.",
    "[",
    "[A](b). ",
    '"',
    " '",
    " ",
    "one ",
    "May 1 ",
    "not a, ",
    "万",
    "一",
    "Acme ",
  ])(
    "takes time in step with a passage that repeats %j",
    async (piece) => {
      const started = process.cpuUsage();
      await checkOne('Acme, "a firm", rose 1 in May.', piece.repeat(30_000 / piece.length), {
        question: "How big is Acme, the rocket firm?",
      });
      await checkOne(piece.repeat(1200 / piece.length), piece.repeat(1200 / piece.length));
      expect(process.cpuUsage(started).user / 1000).toBeLessThan(5000);
    },
    60_000,
  );
});

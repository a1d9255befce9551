import fc from "fast-check";
import { expect, it } from "vitest";
import type { Citation } from "../../shared/contract/result.ts";
import { asLink, asText } from "../../shared/text/markdown.ts";
import { parseReport } from "../../web/research/markdown.ts";

const citing = (source: number, quote: string): Citation => ({
  source,
  quote,
  claim: quote,
  check: "quoted",
});

const awkward = fc
  .array(fc.constantFrom(..."\\`*[]()<>|~&_#-.!1a ", "[1]", "## ", "1. ", "&amp;"), { maxLength: 20 })
  .map((parts) => parts.join("").replace(/ +/g, " ").trim())
  .filter(Boolean);

it("gives back any text that a report escaped, and finds no mark or link in it", () => {
  fc.assert(
    fc.property(awkward, (text) => {
      const lines = [[{ kind: "text", text }]];
      const parse = (markdown: string) => parseReport(markdown, [citing(1, "a")]);
      expect(parse(asText(text))).toEqual([{ kind: "paragraph", lines }]);
      expect(parse(`## ${asText(text)}`)).toEqual([{ kind: "heading", lines }]);
      expect(parse(`- ${asText(text)}`)).toEqual([{ kind: "bullets", lines }]);
      expect(parse(`1. ${asLink(text, "https://a.test/(b)")}`)).toEqual([
        { kind: "numbers", lines: [[{ kind: "link", text, url: "https://a.test/%28b%29" }]] },
      ]);
    }),
  );
});

it("ties each mark to its own claim's citation, in whatever order a claim lists its sources", () => {
  const citations = [citing(2, "first, by 2"), citing(1, "first, by 1"), citing(1, "second")];
  const blocks = parseReport("First [1][2].\n\n- Run `ls` [1].\n- Uncited [3].\n\n*A note.*\n", citations);
  const shown = blocks.map(({ kind, lines }) => [
    kind,
    ...lines.map((spans) =>
      spans.map((span) => (span.kind === "mark" ? `<${span.citation.quote}>` : span.text)).join(""),
    ),
  ]);
  expect(shown).toEqual([
    ["paragraph", "First <first, by 1><first, by 2>."],
    ["bullets", "Run ls <second>.", "Uncited [3]."],
    ["note", "A note."],
  ]);
});

import type { Mode } from "../../contract/modes.ts";
import type { Citation, ResultSource } from "../../contract/result.ts";
import { asLink, asProse, asText } from "../../text/markdown.ts";
import type { CheckedClaim, CheckedDraft } from "../claims/check-draft.ts";
import type { Evidence, Plan, Section } from "../state.ts";
import { pageOf } from "../uploads/document.ts";
import { type Labels, labelsFor } from "./labels.ts";

interface ReportOptions {
  checked: CheckedDraft;
  evidence: Evidence[];
  plan: Pick<Plan, "language">;
  mode: Mode;
  partial: boolean;
  reachedSources: boolean;
}

interface Report {
  /** The Markdown, a section at a time. */
  chunks: string[];
  sources: ResultSource[];
  citations: Citation[];
}

/** Numbers the citations and writes the report. Every link and citation mark in it is written here, by code. */
export function renderReport(options: ReportOptions): Report {
  const { checked, mode, partial } = options;
  const labels = labelsFor(options.plan.language);
  const claims = checked.sections.flatMap(({ blocks }) => blocks.flat());
  const cited = new Set(claims.flatMap(({ supports }) => supports.map(({ evidence }) => evidence)));
  const caveat = mode.caveat && labels[mode.caveat];
  if (cited.size === 0) {
    const statement = options.reachedSources ? labels.noEvidence : labels.nothingReached;
    return {
      chunks: [`${statement}\n`, ...notes([caveat, partial && labels.partial])],
      sources: [],
      citations: [],
    };
  }

  const ranked = rank(options.evidence, [
    ...checked.ranking.filter((key) => cited.has(key)),
    ...cited,
    ...checked.ranking,
  ]);
  const numbers = new Map(ranked.map(({ key }, index) => [key, index + 1]));
  const numberOf = (key: string): number => numbers.get(key) ?? 0;
  const sources = ranked.map((evidence) => toSource(evidence, numberOf(evidence.key)));
  const [first, ...later] = [
    ...checked.sections.map((section) => writeSection(section, labels, numberOf)),
    ...headedList(
      labels.unknowns,
      checked.unknowns.map((unknown) => `- ${asText(unknown)}`),
    ),
    ...notes([caveat, partial && labels.partial, checked.engine === "extractive" && labels.extractive]),
    ...headedList(
      labels.sources,
      sources.slice(0, cited.size).map((source) => writeSource(source, labels)),
    ),
  ];
  return {
    chunks: [first?.trimStart() ?? "", ...later],
    sources,
    citations: claims.flatMap(({ text, check, supports }) =>
      supports.map(({ evidence, quote }) => ({ source: numberOf(evidence), claim: text, quote, check })),
    ),
  };
}

/** All the evidence: first what `keys` names, in that order. */
function rank(evidence: Evidence[], keys: string[]): Evidence[] {
  const byKey = new Map(evidence.map((source) => [source.key, source]));
  return [...new Set([...keys.flatMap((key) => byKey.get(key) ?? []), ...evidence])];
}

function toSource(
  { id, url, title, tool, publishedAt, retrievedAt, read, recalled }: Evidence,
  n: number,
): ResultSource {
  const page = pageOf(url);
  return {
    n,
    id,
    url,
    title,
    tool,
    published_at: publishedAt,
    retrieved_at: retrievedAt,
    read,
    ...(recalled && { recalled }),
    ...(page && { page }),
  };
}

function writeSection(
  section: Section<CheckedClaim>,
  labels: Labels,
  numberOf: (key: string) => number,
): string {
  const heading = { answer: "", topic: asText(section.heading), disagreement: labels.disagreement }[
    section.kind
  ];
  const blocks = section.blocks.map((block) => block.map((claim) => writeClaim(claim, numberOf)).join(" "));
  const body = section.layout === "list" ? blocks.map((item) => `- ${item}`).join("\n") : blocks.join("\n\n");
  return `\n${heading && `## ${heading}\n\n`}${body}\n`;
}

/** The marks go before the full stop. Without one, a stop is added, so that no `(` or `:` can follow a mark. */
function writeClaim({ text, supports }: CheckedClaim, numberOf: (key: string) => number): string {
  const numbers = supports.map(({ evidence }) => numberOf(evidence)).sort((one, other) => one - other);
  const marks = numbers.map((number) => `[${number}]`).join("");
  const prose = asProse(text).replace(/[:;,]$/, "");
  const stop = /(?<!\\)[.!?。！？]$/.exec(prose)?.[0] ?? "";
  return `${prose.slice(0, prose.length - stop.length)} ${marks}${stop || "."}`;
}

function writeSource(source: ResultSource, labels: Labels): string {
  const { n, title, url, published_at, retrieved_at, read, page, recalled } = source;
  const details = [
    asLink(title, url),
    page && `p. ${page}`,
    published_at?.slice(0, 10),
    read === "snippet" && labels.snippet,
    recalled === "memory" && `${labels.recalled} ${retrieved_at.slice(0, 10)}`,
  ];
  return `${n}. ${details.filter(Boolean).join(", ")}`;
}

function headedList(heading: string, items: string[]): string[] {
  return items.length > 0 ? [`\n## ${heading}\n\n${items.join("\n")}\n`] : [];
}

function notes(sentences: (string | false | undefined)[]): string[] {
  const text = sentences.filter(Boolean).join(" ");
  return text ? [`\n*${text}*\n`] : [];
}

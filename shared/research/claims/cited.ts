import { detectLanguage } from "../../text/language.ts";
import { type Span, splitSentences } from "../../text/sentences.ts";
import type { Evidence, Passage } from "../state.ts";
import { readStatement, type Statement } from "./statement.ts";

export interface Sentence extends Statement {
  from: Cited;
  /** Where it stands in its passage. A title, a heading or a date of publication has no place there. */
  span?: Span;
  /** What it leans on: the sentence before it, or its table's first row. */
  previous?: Sentence | undefined;
}

/** A passage that a claim may cite. */
export interface Cited {
  evidence: Evidence;
  passage: Passage;
  /** Its sentences, and the labels that it stands under. Read when first asked for. */
  sentences(): Sentence[];
}

const MAX_LABEL_LENGTH = 300;
/** "Share (%)" at the head of a column makes percentages of the bare numbers below it. */
const PERCENT_LABEL = /(?<![\d\s]) ?%|\bin percent\b|\bpct\b/i;

export function indexPassages(evidence: Evidence[]): Map<string, Cited> {
  const index = new Map<string, Cited>();
  const labels = new Map<string, Statement>();
  const readLabel = (label: string): Statement => {
    const statement = labels.get(label) ?? readStatement(label, detectLanguage(label));
    labels.set(label, statement);
    return statement;
  };
  for (const source of evidence) {
    for (const passage of source.passages) {
      let sentences: Sentence[] | undefined;
      const read = (): Sentence[] => [
        ...readSentences(from),
        ...[source.title, passage.heading, passage.header, source.publishedAt?.slice(0, 10)].flatMap(
          (label) => (label ? { ...readLabel(label.slice(0, MAX_LABEL_LENGTH)), from } : []),
        ),
      ];
      const from: Cited = { evidence: source, passage, sentences: () => (sentences ??= read()) };
      index.set(passage.id, from);
    }
  }
  return index;
}

function readSentences(from: Cited): Sentence[] {
  const { passage } = from;
  const language = detectLanguage(passage.text);
  const sentences: Sentence[] = [];
  const [headRow] = passage.header?.startsWith("|") ? passage.header.split("\n") : [];
  const head = headRow === undefined ? undefined : { ...readStatement(headRow, language), from };
  for (const span of splitSentences(passage.text)) {
    const last: Sentence | undefined = sentences.at(-1) ?? head;
    const isLaterRow = span.text.startsWith("|") && last?.previous?.text.startsWith("|");
    const previous = isLaterRow ? last?.previous : last;
    const sentence = { ...readStatement(span.text, language), from, span, previous };
    if (
      PERCENT_LABEL.test(span.text) ||
      (span.text.startsWith("|") && PERCENT_LABEL.test(previous?.text ?? ""))
    ) {
      for (const { offers } of sentence.figures)
        offers.push(...offers.filter((key) => key.endsWith(" ?")).map((key) => key.replace("?", "%")));
    }
    sentences.push(sentence);
  }
  return sentences;
}

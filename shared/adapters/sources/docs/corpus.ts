import { createPassageIndex, type PassageIndex } from "../../../retrieval/passage-index.ts";
import type { VectorCache } from "../../../retrieval/vectors.ts";
import { type Excerpt, splitPassages } from "../../../text/passages.ts";
import type { Document } from "./document.ts";
import { withHeadingAnchors } from "./heading-anchors.ts";
import { openDocument } from "./open.ts";

export interface CutDocument extends Document {
  passages: Excerpt[];
}

/** A file's documents, ready to be indexed. */
export interface ParsedFile {
  /** The path from the documents' folder or prefix, with `/` on every system. */
  name: string;
  documents: CutDocument[];
}

/** One version of the documents. It never changes, so a search that holds it sees all of that version. */
export interface Corpus {
  index: PassageIndex<CutDocument>;
  documentCount: number;
  open(url: string): Document | undefined;
}

const MARKDOWN_NAME = /\.(md|markdown|mdx)(\.gz)?$/i;

/** Cuts a file's documents into passages. */
export function cutDocuments(name: string, documents: Document[]): CutDocument[] {
  const isMarkdown = MARKDOWN_NAME.test(name);
  // Written out, since an object made by spreading takes several times the memory.
  return documents.map(({ id, url, title, text, publishedAt }) => {
    const passages = isMarkdown ? withHeadingAnchors(text, splitPassages(text)) : splitPassages(text);
    return { id, url, title, text, publishedAt, passages };
  });
}

/** Indexes files. Passages that have a vector in `vectors` are not embedded again. */
export function createCorpus(files: ParsedFile[], vectors: VectorCache): Corpus {
  const documents = files.flatMap((file) => file.documents);
  const byName = new Map(files.map((file) => [file.name, file.documents]));
  return {
    index: createPassageIndex(documents, { vectors }),
    documentCount: documents.length,
    open: (url) => openDocument(url, byName),
  };
}

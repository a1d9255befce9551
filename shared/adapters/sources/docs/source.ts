import { findHits } from "../../../research/hits.ts";
import type { SearchReply, Source } from "../../../research/source.ts";
import { createCorpus, cutDocuments } from "./corpus.ts";
import { readDocuments } from "./files.ts";

interface LoadedDocs {
  source: Source;
  documentCount: number;
  /** A message for each supported file in a folder that could not be read, naming the file and the cause. */
  skipped: string[];
}

/** Reads and indexes a file or folder once. Throws `invalid_document` if it gives nothing to search. */
export async function loadDocsSource(path: string): Promise<LoadedDocs> {
  const { files, skipped } = await readDocuments(path);
  const corpus = createCorpus(
    files.map(({ name, documents }) => ({ name, documents: cutDocuments(name, documents) })),
    new Map(),
  );
  const source: Source = {
    name: "docs",
    maxCostMicros: () => 0,
    async search(query, signal): Promise<SearchReply> {
      signal.throwIfAborted();
      return { hits: await findHits(corpus.index, query), costMicros: 0 };
    },
    open: async (url) => corpus.open(url),
  };
  return { source, documentCount: corpus.documentCount, skipped };
}

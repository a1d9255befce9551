import type { Excerpt } from "../../../../text/passages.ts";
import type { CutDocument } from "../cut-documents.ts";
import type { Document } from "../document.ts";
import type { FileCache } from "../folder.ts";
import type { CacheFolder } from "./cache-folder.ts";

/** A passage's text is saved as its place in its document's, so that neither the disk nor memory holds it twice. */
export interface SavedDocument extends Document {
  passages: (Omit<Excerpt, "text"> & { text: string | [start: number, end: number] })[];
}

/** Keeps each file's documents and passages in a file of its own, so that deleting one is deleting that file. */
export function createFileCache(folder: CacheFolder<SavedDocument[]>): FileCache {
  return {
    get: async (key) => (await folder.get(key))?.map(restore),
    put: async (key, documents) => void (await folder.put(key, documents.map(shorten))),
  };
}

function shorten(document: CutDocument): SavedDocument {
  let from = 0;
  const passages = document.passages.map((passage): SavedDocument["passages"][number] => {
    const start = document.text.indexOf(passage.text, from);
    if (start < 0) return passage;
    from = start + passage.text.length;
    return { ...passage, text: [start, from] };
  });
  return { ...document, passages };
}

/** In place, since a table can have 500,000 documents. */
function restore(document: SavedDocument): CutDocument {
  for (const passage of document.passages)
    if (typeof passage.text !== "string") passage.text = document.text.slice(...passage.text);
  return document as CutDocument;
}

import type { ResearchRequest } from "../../contract/research-request.ts";
import { KrawlError } from "../../kernel/errors.ts";
import { createDocumentIndex } from "../../text/document-index.ts";
import type { Run, RunStore } from "../runs/store.ts";
import type { Hit, SearchReply, Source } from "../source.ts";
import type { Document } from "./document.ts";

type Search = (text: string, limit: number) => Hit[];

/** A document up to this long is read whole, since its owner chose it for this question. */
const WHOLE_CHARACTERS = 16_000;

/** A driver that takes a run through several steps indexes its files once. */
const searches = new WeakMap<Run, Promise<Search>>();

export function hasFiles({ files, upload_ids }: Pick<ResearchRequest, "files" | "upload_ids">): boolean {
  return Boolean(files?.length || upload_ids?.length);
}

/** Its own files are searched whatever `sources` says, and its session's unless `sources` leaves them out. */
export function searchesFiles(
  request: Pick<ResearchRequest, "files" | "upload_ids" | "filesOf" | "sources">,
): boolean {
  const { filesOf, sources } = request;
  return (
    hasFiles(request) || (filesOf !== undefined && (sources.length === 0 || sources.includes("uploads")))
  );
}

/** The files that came with a run's request, or earlier in its session, if any did. */
export function uploadsOf(store: RunStore, run: Run): Source[] {
  if (!searchesFiles(run.request)) return [];
  return [
    {
      name: "uploads",
      maxCostMicros: () => 0,
      async search({ text, limit }, signal): Promise<SearchReply> {
        signal.throwIfAborted();
        const loading = searches.get(run) ?? loadFiles(store, run).then(index);
        searches.set(run, loading);
        loading.catch(() => searches.delete(run));
        return { hits: (await loading)(text, limit), costMicros: 0 };
      },
    },
  ];
}

/** A follow-up keeps no copy, so the files go when the run that brought them does. */
async function loadFiles(store: RunStore, { id, request: { filesOf } }: Run): Promise<Document[][]> {
  if (filesOf && !(await store.get(filesOf)))
    throw new KrawlError(
      "source_refused",
      "The session's files went with the run that brought them, which was deleted or has expired. Send them again.",
    );
  return store.loadFiles(filesOf ?? id);
}

function index(files: Document[][]): Search {
  const { search } = createDocumentIndex(files.flat());
  return (query, limit) => {
    const matches = search(query, limit);
    const hits = matches.map(
      ({ document: { text, ...details }, passages }): Hit => ({
        ...details,
        ...(text.length > WHOLE_CHARACTERS ? { passages } : { text }),
      }),
    );
    // "Summarise these" shares no word with its files, so a file with no match is read from its start.
    const unmatched = files.filter(
      (documents) => !matches.some(({ document }) => documents.includes(document)),
    );
    const openings = Array.from({ length: hits.length > 0 ? 1 : limit }, (_, place) =>
      unmatched.flatMap((documents) => documents[place] ?? []),
    ).flat();
    return [...hits, ...openings.map((each) => ({ ...each, text: each.text.slice(0, WHOLE_CHARACTERS) }))];
  };
}

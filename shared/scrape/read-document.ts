import { KrawlError } from "../kernel/errors.ts";
import type { View } from "./plan.ts";
import { present } from "./present.ts";
import type { Reading } from "./read-page.ts";

/** Looks a `docs:` URL up among the documents that the caller may search. It never opens a path. */
export type OpenDocument = (
  url: string,
) => Promise<{ url: string; title: string; text: string; publishedAt: string | null } | undefined>;

/** Reads one of the operator's documents as a page. */
export async function readDocument(open: OpenDocument, url: string, view: View): Promise<Reading> {
  const document = await open(url);
  if (!document)
    throw new KrawlError(
      "page_unavailable",
      "No document has this URL. Use one that a search or a report gave.",
    );
  const { title, text, publishedAt } = document;
  const body = { kind: "text", title, text, publishedAt } as const;
  const page = present(body, url, view);
  const warnings = view.format.endsWith("html") ? ["A document is kept only as text."] : [];
  return { ...page, url, status: 200, body, warnings: [...page.warnings, ...warnings] };
}

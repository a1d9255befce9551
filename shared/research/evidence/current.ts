import { KrawlError } from "../../kernel/errors.ts";
import type { Source } from "../source.ts";
import type { Evidence } from "../state.ts";

/**
 * Gives a test that fails text which an earlier run read, and which has since been edited out of its file. Only the
 * documents that are being served can be looked at for nothing, so any other text passes.
 */
export function createStillThere(
  sources: Source[],
): (from: Pick<Evidence, "tool" | "url">, text: string) => Promise<boolean> {
  const docs = sources.find(({ name }) => name === "docs");
  const texts = new Map<string, Promise<string | undefined>>();
  async function read(url: string): Promise<string | undefined> {
    try {
      return (await docs?.open?.(url))?.text;
    } catch (error) {
      if (!(error instanceof KrawlError)) throw error;
      return undefined;
    }
  }
  return async ({ tool, url }, text) => {
    if (tool !== "docs" || !docs?.open || !url.startsWith("docs:")) return true;
    if (!texts.has(url)) texts.set(url, read(url));
    return (await texts.get(url))?.includes(text) ?? true;
  };
}

import { printPages, type ScrapeOptions } from "./scrape.ts";

export interface CrawlOptions extends ScrapeOptions {
  maxPages?: string;
  maxDepth?: string;
  include?: string[];
  exclude?: string[];
}

export function crawl(url: string, options: CrawlOptions): Promise<void> {
  const { maxPages, maxDepth, include, exclude } = options;
  const traversal = {
    mode: "deep",
    max_pages: maxPages,
    max_depth: maxDepth,
    url_filters: { include, exclude },
  };
  return printPages("crawl", [url], options, { traversal });
}

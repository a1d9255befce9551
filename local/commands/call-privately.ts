import { operator } from "../../functions/runtime/authenticate.ts";
import { crawl, map, scrape } from "../../functions/runtime/page-tools.ts";
import { search } from "../../functions/runtime/search.ts";
import { readSettings } from "../../functions/runtime/settings.ts";
import { readEnvironment } from "../environment.ts";
import { startPrivateLaptop } from "../private-laptop.ts";
import { loadDocs } from "./load-docs.ts";

const TOOLS = { search, scrape, crawl, map };

/** Calls a tool as the operator, on a private server that keeps nothing. */
export async function callPrivately(
  tool: keyof typeof TOOLS,
  body: object,
  docs: string | undefined,
): Promise<object> {
  const settings = readSettings(readEnvironment());
  const laptop = await startPrivateLaptop(settings, { docs: await loadDocs(settings, docs) });
  return TOOLS[tool](laptop.services, operator(settings), body, { endsAt: Infinity }).finally(laptop.close);
}

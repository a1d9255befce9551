import { CRAWLER_ROUTES } from "../../shared/contract/crawler.ts";
import { RESEARCH_ROUTES } from "../../shared/contract/routes.ts";
import { VERSION } from "../../shared/kernel/version.ts";
import { createApp } from "../runtime/app.ts";
import type { Runtime } from "../runtime/control.ts";
import type { Services } from "../runtime/services.ts";
import { createStreamingHandler, type StreamingHandler } from "../runtime/streaming-handler.ts";
import { readJson } from "../runtime/validation.ts";
import { crawlerHandlers } from "./crawler-routes.ts";
import { memoryHandlers } from "./memory-routes.ts";
import { pageHandlers } from "./page-routes.ts";
import { reportHandlers } from "./report-routes.ts";
import { cancelOwnRun, deleteRun, getRun, listRuns, streamRun } from "./run-routes.ts";
import { startRun } from "./start-run.ts";

export function createResearchHandler(runtime: Runtime<Services>): StreamingHandler {
  const app = createApp(
    { ...RESEARCH_ROUTES, ...CRAWLER_ROUTES },
    {
      ...crawlerHandlers,
      ...pageHandlers,
      ...memoryHandlers,
      ...reportHandlers,
      health: (context) => {
        const indexing = context.env.services.ownSources.some((source) => source.isIndexing?.());
        return context.json({ status: "ok", version: VERSION, ...(indexing && { indexing }) });
      },
      startRun,
      startRunWithFiles: async (context) => (await import("./upload-routes.ts")).startRunWithFiles(context),
      createUploads: async (context) => (await import("./upload-routes.ts")).createUploads(context),
      async search({ req, env, json, var: { caller } }): Promise<Response> {
        const { search } = await import("../runtime/search.ts");
        return json(await search(env.services, caller, await readJson(req.raw), env));
      },
      listRuns,
      getRun,
      deleteRun,
      streamRun,
      cancelRun: cancelOwnRun,
    },
  );
  return createStreamingHandler(app, runtime);
}

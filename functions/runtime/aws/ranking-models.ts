import { tmpdir } from "node:os";
import { join } from "node:path";
import { withEmbeddingServer } from "../../../shared/adapters/ranking/embedding-server.ts";
import { createLocalModels } from "../../../shared/adapters/ranking/local-models.ts";
import { createPool } from "../../../shared/adapters/ranking/pool.ts";
import { createS3Supply } from "../../../shared/adapters/ranking/s3-supply.ts";
import { CATALOGUE } from "../../../shared/contract/ranking-catalogue.ts";
import type { RankingModels } from "../../../shared/retrieval/models.ts";
import type { Settings } from "../settings.ts";
import { CLIENT_CONFIG, resource } from "./clients.ts";

/** Lambda gives one vCPU for each of these, whatever number of processors it shows. */
const MB_A_CORE = 1769;

/** Services are built again when a secret changes, and the loaded models outlast them. */
let local: RankingModels | undefined;

/** The models of the stack's assets. Nothing is fetched or loaded until one is asked for. */
export function openRankingModels({ ranking }: Settings): RankingModels | undefined {
  if (ranking.method === "words") return undefined;
  local ??= createLocalModels({
    catalogue: CATALOGUE,
    pool: createPool(Math.round(Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE) / MB_A_CORE) || 1),
    supply: createS3Supply({
      assets: resource("modelAssets"),
      folder: join(tmpdir(), "krawl-models"),
      clientConfig: CLIENT_CONFIG,
    }),
  });
  return withEmbeddingServer(local, ranking.server);
}

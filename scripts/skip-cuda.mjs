// Keeps onnxruntime-node's `postinstall` from downloading CUDA libraries, which Krawl does not use. A dependency's
// .npmrc is not read, but npm runs every package's `preinstall` before any `postinstall`, and that script fetches
// nothing if its files exist. So this leaves empty ones. ONNXRUNTIME_NODE_INSTALL=cuda12 still gets the real ones.
import { existsSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const platform = `${process.platform}/${process.arch}`;

try {
  const root = dirname(require.resolve("onnxruntime-node/package.json"));
  const { requirements, manifests } = require(join(root, "script/install-metadata.js"));
  const paths = (requirements[platform] ?? [])
    .flatMap((name) => Object.keys(manifests[`${platform}:${name}`]))
    .map((file) => join(root, "bin/napi-v6", platform, file));
  for (const path of paths) if (!existsSync(path)) writeFileSync(path, "");
} catch (error) {
  // A clone's own `preinstall` can come before its dependencies, and there .npmrc applies.
  if (error.code !== "MODULE_NOT_FOUND") throw error;
}

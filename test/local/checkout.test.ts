import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";

it("installs the dependencies before any script that may be a fresh clone's first", () => {
  // `prepare` follows an install, or else `prepack`. `preinstall` is part of one.
  const { prepare: _, preinstall: __, ...scripts } = JSON.parse(readFileSync("package.json", "utf8")).scripts;
  const installing = Object.keys(scripts).filter((name) =>
    scripts[name].startsWith("node scripts/ensure-installed.mjs"),
  );
  expect(installing).toEqual(Object.keys(scripts));
  expect(installing).toContain("prepack");
});

it("researches nothing when npm has kept --docs, for want of --", () => {
  // What `npm start research Why? --docs notes` runs.
  const { status, stderr } = spawnSync(
    process.execPath,
    ["--import", "tsx", "scripts/start.ts", "research", "Why?", "notes"],
    { env: { npm_config_docs: "true", KRAWL_SOURCES: "docs", KRAWL_RANKING: "words" }, encoding: "utf8" },
  );
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^krawl: npm kept --docs.*npm start -- /)]);
});

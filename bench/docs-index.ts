import { cpSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { median, round } from "./figures.ts";
import { type BenchServer, withServer } from "./server.ts";

type Figures = Record<string, number>;

const RESTARTS = 5;
const QUERY = "How do I change a setting?";
const NEW_FILE = {
  name: "krawl-bench-note.md",
  text: "# Quillwort\n\nThe quillwort harbour opened in 1901.",
};
const POLL_MS = 20;
const NOTICE_TIMEOUT_MS = 60_000;
const IDLE_MS = 10_000;

/** A server's index over a copy of a folder of documents: building it, embedding it, restarting, and adding a file. */
export async function run(path: string): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), "krawl-bench-"));
  const options = { docs: join(scratch, "docs"), dataFolder: join(scratch, "data") };
  try {
    cpSync(path, options.docs, { recursive: true });
    const first = await withServer(options, firstStart);
    const restarts: Figures[] = [];
    for (let turn = 0; turn < RESTARTS; turn++) restarts.push(await withServer(options, restart));
    const medians = Object.keys(restarts[0] ?? {}).map((name): [string, number] => [
      name,
      median(restarts.map((figures) => figures[name] ?? 0)),
    ]);
    const figures = {
      ...first,
      "Index on disk, MB": megabytesIn(join(options.dataFolder, "index")),
      ...Object.fromEntries(medians),
      ...(await withServer(options, (server) => change(server, options.docs))),
    };
    console.log(`Restart figures are medians of ${RESTARTS}.`);
    console.table(Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, round(value)])));
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

async function firstStart(server: BenchServer): Promise<Figures> {
  const searchMs = await timed(() => search(server, QUERY));
  const embeddingMs = searchMs + (await timed(server.untilIndexed));
  await search(server, QUERY);
  return {
    "First start: listening, ms": server.readyMs,
    "First start: then a search, ms": searchMs,
    "First start: from listening to all embedded, s": embeddingMs / 1000,
    "First start: peak memory, MB": server.peakMegabytes() ?? Number.NaN,
  };
}

async function restart(server: BenchServer): Promise<Figures> {
  const { cpuMs } = await server.usage();
  const searchMs = await timed(() => search(server, QUERY));
  const indexedMs = await timed(server.untilIndexed);
  return {
    "Restart: listening, ms": server.readyMs,
    "Restart: listening, CPU ms": cpuMs,
    "Restart: first search answered, ms": server.readyMs + searchMs,
    "Restart: fully indexed, ms": server.readyMs + searchMs + indexedMs,
    "Restart: peak memory, MB": server.peakMegabytes() ?? Number.NaN,
  };
}

/** What watching costs while nothing changes, and then what one new file does. */
async function change(server: BenchServer, docs: string): Promise<Figures> {
  await server.untilIndexed();
  await search(server, QUERY);
  // The first scrape loads its modules, which is not the index's doing.
  await hasNewFile(server);
  const before = await server.usage();
  await sleep(IDLE_MS);
  const idleCpuMs = (await server.usage()).cpuMs - before.cpuMs;

  writeFileSync(join(docs, NEW_FILE.name), NEW_FILE.text);
  const startedAt = performance.now();
  let slowestMs = 0;
  for (let isFound = false; !isFound; await sleep(POLL_MS)) {
    if (performance.now() - startedAt > NOTICE_TIMEOUT_MS) throw new Error("The new file was never indexed.");
    const replyMs = await timed(async () => {
      isFound = await hasNewFile(server);
    });
    slowestMs = Math.max(slowestMs, replyMs);
  }
  const noticedMs = performance.now() - startedAt;
  await server.untilIndexed();
  return {
    "Idle: CPU ms a second": idleCpuMs / (IDLE_MS / 1000),
    "A new file: indexed after, ms": noticedMs,
    "A new file: slowest reply meanwhile, ms": slowestMs,
    "A new file: peak memory, MB": server.peakMegabytes() ?? Number.NaN,
  };
}

function post({ url }: BenchServer, path: string, body: object): Promise<Response> {
  return fetch(url + path, { method: "POST", body: JSON.stringify(body) });
}

async function search(server: BenchServer, query: string): Promise<void> {
  const response = await post(server, "/search", { query });
  const text = await response.text();
  if (!response.ok) throw new Error(`A search got HTTP ${response.status}: ${text}`);
}

async function hasNewFile(server: BenchServer): Promise<boolean> {
  const reply = await post(server, "/scrape", { targets: [`docs:///${NEW_FILE.name}`] });
  return (await reply.text()).includes("quillwort harbour");
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

function megabytesIn(folder: string): number {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0) / 2 ** 20;
}

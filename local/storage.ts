import { randomBytes } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Level } from "level";
import type { BlobStore } from "../shared/adapters/blobs/blob-store.ts";
import { createDiskBlobs } from "../shared/adapters/blobs/disk.ts";
import { createMemoryBlobs } from "../shared/adapters/blobs/memory.ts";
import type { Table } from "../shared/adapters/dynamodb/table.ts";
import { CONTENT_INDEXES, CONTROL_INDEXES } from "../shared/contract/tables.ts";
import { errorName, KrawlError } from "../shared/kernel/errors.ts";
import { startDynamoDb } from "./aws/dynamodb.ts";
import { purgeExpired } from "./aws/time-to-live.ts";

export interface Storage {
  control: Table;
  content: { table: Table; blobs: BlobStore };
  /** Made with the folder. A new one voids every key. */
  pepper: string;
  /** Where the blobs are, and where the documents' index belongs. Undefined if all is in memory. */
  folders: { blobs: string; index: string } | undefined;
  purgeExpired(): Promise<void>;
  close(): Promise<void>;
}

/** Opens a laptop's data folder. Without one, everything is kept in memory. */
export async function openStorage(folder: string | undefined): Promise<Storage> {
  const tables = folder && join(folder, "tables");
  if (folder && tables) await checkUsable(folder, tables);
  const dynamoDb = await startDynamoDb(tables);
  const folders = folder ? { blobs: join(folder, "blobs"), index: join(folder, "index") } : undefined;
  const blobs = folders ? createDiskBlobs(folders.blobs) : createMemoryBlobs();
  const [control, table] = await Promise.all([
    dynamoDb.table("control", CONTROL_INDEXES),
    dynamoDb.table("content", CONTENT_INDEXES),
  ]);
  return {
    control,
    content: { table, blobs },
    pepper: await keepPepper(blobs),
    folders,
    async purgeExpired(): Promise<void> {
      for (const each of [control, table]) await purgeExpired(each, blobs);
    },
    close: dynamoDb.close,
  };
}

async function keepPepper(blobs: BlobStore): Promise<string> {
  const kept = await blobs.get("secrets", "pepper");
  if (kept) return kept;
  const pepper = randomBytes(32).toString("hex");
  await blobs.put("secrets", "pepper", pepper);
  return pepper;
}

/** dynalite opens its database lazily and crashes if it cannot, so the database is tried here first. */
async function checkUsable(folder: string, tables: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const database = new Level(tables);
    await database.open();
    await database.close();
  } catch (error) {
    const code = errorName((error as Error).cause ?? error);
    const problem =
      code === "LEVEL_LOCKED"
        ? "is in use by another Krawl. Stop it, or"
        : `cannot be used (${code}). Mend it, or`;
    throw new KrawlError(
      "invalid_setting",
      `The data folder ${folder} ${problem} pass another with --data.`,
      { cause: error },
    );
  }
}

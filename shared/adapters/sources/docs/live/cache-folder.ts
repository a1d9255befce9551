import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { errorName } from "../../../../kernel/errors.ts";
import { createDiskBlobs } from "../../../blobs/disk.ts";

/** Values that can be made again, a file each. No call fails: what cannot be read is absent. */
export interface CacheFolder<Value> {
  /** Undefined unless the file is whole, and was written under this name and stamp. */
  get(name: string): Promise<Value | undefined>;
  /** False if it could not be written. */
  put(name: string, value: Value): Promise<boolean>;
  names(): Promise<string[]>;
  /** Deletes every other file, which includes those that a kill left half written. */
  keepOnly(names: Iterable<string>): Promise<void>;
}

interface CacheFolderOptions {
  /** All that the values depend on besides their names. */
  stamp: string;
  /** Given the system's code when a file cannot be written or deleted. */
  onFailure(code: string): void;
}

const CHECKSUM_BYTES = 32;

/** With no path, it keeps nothing. */
export function openCacheFolder<Value>(
  path: string | undefined,
  { stamp, onFailure }: CacheFolderOptions,
): CacheFolder<Value> {
  if (path === undefined)
    return {
      get: async () => undefined,
      put: async () => true,
      names: async () => [],
      keepOnly: async () => {},
    };

  const [blobs, folder] = [createDiskBlobs(dirname(path)), basename(path)];
  const checksum = (name: string, body: Uint8Array): Buffer =>
    createHash("sha256").update(`${stamp}\n${name}\n`).update(body).digest();
  const names = (): Promise<string[]> => readdir(path).catch(() => []);
  const fail = (error: unknown): false => {
    onFailure(errorName(error));
    return false;
  };

  return {
    names,
    async get(name): Promise<Value | undefined> {
      try {
        // A start reads thousands of small files, and an asynchronous read of each takes four trips to another thread.
        const bytes = readFileSync(join(path, name));
        const body = bytes.subarray(CHECKSUM_BYTES);
        return checksum(name, body).equals(bytes.subarray(0, CHECKSUM_BYTES)) ? deserialize(body) : undefined;
      } catch {
        return undefined;
      }
    },
    put(name, value): Promise<boolean> {
      const body = serialize(value);
      return blobs.put(folder, name, Buffer.concat([checksum(name, body), body])).then(() => true, fail);
    },
    async keepOnly(wanted): Promise<void> {
      const kept = new Set(wanted);
      for (const name of await names())
        if (!kept.has(name)) await rm(join(path, name), { recursive: true, force: true }).catch(fail);
    },
  };
}

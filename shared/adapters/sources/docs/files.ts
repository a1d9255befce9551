import type { Stats } from "node:fs";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { errorName, hasCode } from "../../../kernel/errors.ts";
import { type Document, invalidDocument } from "./document.ts";
import { LIMITS } from "./limits.ts";
import { checkFile, isSupported, parseDocuments, SUPPORTED_FORMATS } from "./parse.ts";

interface Collection {
  files: { name: string; documents: Document[] }[];
  documents: Document[];
  /** A message for each supported file, or folder, that could not be read. */
  skipped: string[];
}

interface Entry {
  path: string;
  /** The path from the documents' folder, with `/` on every system. */
  name: string;
}

interface Walk {
  skipped: string[];
  /** Real paths, so that links neither loop nor bring a file in twice. */
  seen: Set<string>;
  /** Followed last, so that a file is known by its own name rather than a link's. */
  links: Entry[];
}

const SYSTEM_CAUSES: Record<string, string> = {
  ENOENT: "does not exist. Check the path.",
  ENOTDIR: "does not exist. Check the path.",
  EACCES: "cannot be read: permission denied.",
  EPERM: "cannot be read: permission denied.",
  ELOOP: "is a link that leads back to itself.",
};
const MAX_CAUSES_SHOWN = 5;

/** Reads a file, or every supported file under a folder. Throws `invalid_document` if that gives no document. */
export async function readDocuments(path: string): Promise<Collection> {
  if (path === "") throw invalidDocument("The documents' path", "is empty. Name a file or folder.");
  const stats = await naming(path, stat(path));
  if (!stats.isDirectory()) {
    const name = basename(path);
    const documents = await readOne({ path, name }, stats);
    return { files: [{ name, documents }], documents, skipped: [] };
  }

  const { files, documents, skipped } = await readFolder(path);
  if (documents.length > 0) return { files, documents, skipped };
  const more = skipped.length - MAX_CAUSES_SHOWN;
  const causes = [...skipped.slice(0, MAX_CAUSES_SHOWN), ...(more > 0 ? [`And ${more} more.`] : [])];
  const advice = causes.join(" ") || `Add files of these kinds: ${SUPPORTED_FORMATS}.`;
  throw invalidDocument(path, `holds no readable documents. ${advice}`);
}

async function readFolder(path: string): Promise<Collection> {
  const walk: Walk = { skipped: [], seen: new Set(), links: [{ path, name: "" }] };
  const documents: Document[] = [];
  const files: Collection["files"] = [];
  let characters = 0;
  for (const start of walk.links) {
    for await (const file of visit(walk, start)) {
      files.push(file);
      for (const document of file.documents) {
        documents.push(document);
        characters += document.text.length;
      }
      if (characters <= LIMITS.totalCharacters && documents.length <= LIMITS.documents) continue;
      const [count, length] = [LIMITS.documents, LIMITS.totalCharacters].map((n) => n.toLocaleString("en"));
      throw invalidDocument(
        path,
        `holds over ${count} documents or ${length} characters. Name a smaller folder.`,
      );
    }
  }
  return { files, documents, skipped: walk.skipped };
}

async function* visit(walk: Walk, entry: Entry): AsyncGenerator<Collection["files"][number]> {
  const shown = entry.name || entry.path;
  let isWanted = isSupported(entry.name);
  try {
    const stats = await naming(shown, stat(entry.path));
    isWanted ||= stats.isDirectory();
    if (!isWanted) return;
    const real = await naming(shown, realpath(entry.path));
    if (walk.seen.has(real)) return;
    walk.seen.add(real);
    if (!stats.isDirectory()) return yield { name: entry.name, documents: await readOne(entry, stats) };

    const children = await naming(shown, readdir(entry.path, { withFileTypes: true }));
    for (const child of children.sort((one, other) => (one.name < other.name ? -1 : 1))) {
      if (isLeftOut(child.name)) continue;
      const inner = {
        path: join(entry.path, child.name),
        name: entry.name ? `${entry.name}/${child.name}` : child.name,
      };
      if (child.isSymbolicLink()) walk.links.push(inner);
      else yield* visit(walk, inner);
    }
  } catch (error) {
    if (!hasCode(error, "invalid_document")) throw error;
    if (isWanted) walk.skipped.push(error.message);
  }
}

/** Hidden entries, installed packages, and what Office and macOS archives leave beside real files. */
export function isLeftOut(name: string): boolean {
  return /^(\.|~\$|node_modules$|__MACOSX$)/.test(name);
}

async function readOne({ path, name }: Entry, stats: Stats): Promise<Document[]> {
  // Reading a pipe or a device could wait, or go on, for ever.
  if (!stats.isFile()) throw invalidDocument(name, "is not a regular file. Save its content to one.");
  checkFile(name, stats.size);
  return parseDocuments(name, await naming(name, readFile(path)));
}

async function naming<Result>(name: string, operation: Promise<Result>): Promise<Result> {
  try {
    return await operation;
  } catch (error) {
    const code = errorName(error);
    throw invalidDocument(name, SYSTEM_CAUSES[code] ?? `cannot be read (${code}).`);
  }
}

import { words } from "./words.ts";

const SHINGLE_WORDS = 3;
const SKETCH_SIZE = 64;

/** A hash of each run of three words in the text. */
export function shingles(text: string): Uint32Array {
  const all = words(text).map(hashOf);
  const hashes = new Uint32Array(Math.max(1, all.length - SHINGLE_WORDS + 1));
  for (let start = 0; start < hashes.length; start++) {
    hashes[start] = all.slice(start, start + SHINGLE_WORDS).reduce(mix, 0);
  }
  return hashes;
}

/** A bottom-k MinHash sketch: the smallest of the text's shingles, in ascending order. */
export function fingerprint(text: string): number[] {
  const sketch: number[] = [];
  for (const hash of shingles(text).sort()) {
    if (hash !== sketch.at(-1) && sketch.push(hash) === SKETCH_SIZE) break;
  }
  return sketch;
}

/** A call into zlib or crypto for each word would cost several times as much as the hashing. */
function hashOf(word: string): number {
  let hash = 0;
  for (let index = 0; index < word.length; index++) hash = mix(hash, word.charCodeAt(index));
  return hash;
}

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** Estimates the share of their runs of words that two texts have in common, from 0 to 1. */
export function resemblance(one: number[], other: number[]): number {
  let [left, right, shared, seen] = [0, 0, 0, 0];
  while (seen < SKETCH_SIZE && (left < one.length || right < other.length)) {
    const difference = (one[left] ?? Infinity) - (other[right] ?? Infinity);
    if (difference === 0) shared++;
    if (difference <= 0) left++;
    if (difference >= 0) right++;
    seen++;
  }
  return shared / seen;
}

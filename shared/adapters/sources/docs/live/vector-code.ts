import "../../../../retrieval/vectors.ts";
import "../../../../retrieval/wording.ts";

/** This module, whose imports are the code that words a passage for the embedder and stores its vector. */
export const VECTOR_CODE_URL: string = import.meta.url;

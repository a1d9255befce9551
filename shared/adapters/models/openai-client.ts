import type OpenAI from "openai";
import { VERSION } from "../../kernel/version.ts";
import { Rejection } from "./openai-errors.ts";

export interface OpenAiServer {
  baseUrl: string;
  apiKey?: string | undefined;
}

/** A client for any OpenAI-compatible server. It does not retry, and throws a `Rejection` for an HTTP error. */
export async function createOpenAiClient({ baseUrl, apiKey }: OpenAiServer): Promise<OpenAI> {
  const { default: Client } = await import("openai");
  const headers = {
    accept: "application/json",
    "content-type": "application/json",
    "user-agent": `Krawl/${VERSION}`,
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };

  class CompatibleClient extends Client {
    // The library keeps only the body's `error` field, and many servers put their reason elsewhere.
    protected override makeStatusError(
      status: number,
      json: object,
      text: string | undefined,
      sent: Headers,
    ): never {
      throw new Rejection(status, text ?? json, sent);
    }
  }

  return new CompatibleClient({
    baseURL: baseUrl.replace(/\/(chat\/completions|embeddings)\/?$/, ""),
    apiKey: "unused",
    logLevel: "off",
    maxRetries: 0,
    // The library's own headers draw on OPENAI_* variables, which are meant for another server.
    fetch: (url, init) => fetch(url, { ...init, headers }),
  });
}

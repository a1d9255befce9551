import type OpenAI from "openai";
import * as z from "zod";
import { KrawlError } from "../../kernel/errors.ts";
import type { ChatModel, ChatReply, ChatRequest } from "../../research/model/chat.ts";
import { createOpenAiClient, type OpenAiServer } from "./openai-client.ts";
import { explainFailure, type Quirk, quirkBehind, Rejection } from "./openai-errors.ts";

const count = z.int().nonnegative().optional().catch(undefined);

const completionSchema = z.object({
  choices: z.array(
    z.object({
      message: z.object({
        content: z.union([z.string(), z.array(z.object({ text: z.string().catch("") }))]).nullish(),
      }),
      finish_reason: z.string().nullish(),
    }),
  ),
  usage: z
    .object({ prompt_tokens: count, completion_tokens: count, total_tokens: count })
    .nullish()
    .catch(null),
});

/** A gateway that has already sent HTTP 200 puts the real status here. */
const lateErrorSchema = z.object({ error: z.looseObject({ code: z.int().min(400).max(599) }) });

export function createOpenAiChat(options: OpenAiServer): ChatModel {
  let client: Promise<OpenAI> | undefined;
  const quirksByModel = new Map<string, Set<Quirk>>();

  return {
    async complete(request): Promise<ChatReply> {
      const quirks = new Set(quirksByModel.get(request.model));
      client ??= createOpenAiClient(options);
      const { completions } = (await client).chat;
      for (;;) {
        try {
          const reply = readReply(
            await completions.create(toBody(request, quirks), { signal: request.signal }),
          );
          quirksByModel.set(request.model, quirks);
          return reply;
        } catch (error) {
          request.signal.throwIfAborted();
          const quirk = quirkBehind(error, quirks);
          if (!quirk) throw error instanceof KrawlError ? error : explainFailure(error, request.model);
          quirks.add(quirk);
        }
      }
    },
  };
}

function toBody(request: ChatRequest, quirks: Set<Quirk>): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const { model, system, user, maxOutputTokens, schema } = request;
  return {
    model,
    messages: quirks.has("noSystemRole")
      ? [{ role: "user", content: `${system}\n\n${user}` }]
      : [
          { role: "system", content: system },
          { role: "user", content: user },
        ],
    // The older name goes first: a server that wants the newer one says so, but some ignore it and set no limit.
    [quirks.has("noMaxTokens") ? "max_completion_tokens" : "max_tokens"]: maxOutputTokens,
    ...(!quirks.has("noTemperature") && { temperature: 0.2 }),
    ...(!quirks.has("noStore") && { store: false }),
    ...(schema &&
      !quirks.has("noSchema") && {
        response_format: {
          type: "json_schema",
          json_schema: { name: schema.name, schema: schema.json, strict: true },
        },
      }),
  };
}

function readReply(body: unknown): ChatReply {
  const late = lateErrorSchema.safeParse(body).data?.error;
  if (late) throw new Rejection(late.code, late, new Headers());
  const { choices, usage } = completionSchema.safeParse(body).data ?? {};
  const choice = choices?.[0];
  if (!choice) {
    throw new KrawlError(
      "model_unavailable",
      "The model server's reply was not a chat completion. Check KRAWL_LLM_BASE_URL, which usually ends in /v1.",
    );
  }
  const content = choice.message.content ?? "";
  // Zero is what some servers send for "not counted". Others count reasoning only in the total.
  const promptTokens = usage?.prompt_tokens || undefined;
  const beyondPrompt = promptTokens ? (usage?.total_tokens ?? 0) - promptTokens : 0;
  return {
    text: typeof content === "string" ? content : content.map((part) => part.text).join(""),
    promptTokens,
    completionTokens: Math.max(usage?.completion_tokens ?? 0, beyondPrompt) || undefined,
    cutShort: choice.finish_reason === "length",
  };
}

// The two requests that a tool service answers.

import type { IncomingMessage } from 'node:http';
import * as z from 'zod/mini';
import { clip } from '../../base/clip.js';
import { MAX_TEXT_BYTES } from '../../base/limits.js';
import { readBody } from '../../base/read-body.js';
import { isMapping } from '../../language/yaml/yaml.js';
import { tryParseJson } from '../format/json.js';
import type { Secrets } from './secrets.js';

export interface ServiceTool {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface ServiceSchema {
  systemPrompt: string;
  tools: ServiceTool[];
}

export interface Reply {
  status: number;
  body: string;
}

/** The service answered, and not as it should. The message follows its name. */
export class BadReply extends Error {}

const toolSchema = z.object(
  {
    name: z.string('must be text').check(z.minLength(1, 'is empty')),
    description: z.nullish(z.string('must be text')),
    parameters: z.nullish(
      z.looseObject({ type: z.optional(z.literal('object', 'must be "object"')) }, 'must be a JSON Schema'),
    ),
  },
  'must be a function definition',
);

/** OpenAI's definitions come wrapped in `function`, or bare. */
const unwrap = z.transform((tool: unknown) => (isMapping(tool) && 'function' in tool ? tool.function : tool));

const schemaSchema = z.object({
  system_prompt: z.nullish(z.string('must be text')),
  tools: z.array(z.pipe(unwrap, toolSchema), 'must be a list'),
});

/** Rejects if no whole reply comes. A redirect is not followed. */
export async function send(url: URL, options: { body?: string; token?: string; signal: AbortSignal }): Promise<Reply> {
  const { body, token, signal } = options;
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const headers = {
    ...(body !== undefined && { 'content-type': 'application/json' }),
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    // A connection of its own: a kept one may be closed just as a call goes out, which cannot safely be repeated.
    const settings = { method: body === undefined ? 'GET' : 'POST', headers, signal, agent: false };
    request(url, settings, resolve).on('error', reject).end(body);
  });
  const bytes = await readBody(response, MAX_TEXT_BYTES);
  if (!bytes) throw new BadReply('sent a reply past the limit of 16 MiB.');
  return { status: response.statusCode ?? 0, body: new TextDecoder().decode(bytes) };
}

export function readSchema(reply: Reply, secrets: Secrets): ServiceSchema {
  const data = reply.status === 200 ? objectIn(reply) : undefined;
  if (!data) throw unexpected('/schema', reply, secrets, '{"system_prompt": …, "tools": […]}');
  const result = schemaSchema.safeParse(data);
  if (!result.success) {
    const [issue] = result.error.issues;
    throw new BadReply(`sent a bad schema: ${issue?.path.join('.')} ${issue?.message}.`);
  }
  const tools = new Map<string, ServiceTool>();
  for (const { name, description, parameters } of result.data.tools) {
    if (tools.has(name)) throw new BadReply(`sent a bad schema: two tools are named ${secrets.maskLog(name)}.`);
    const mask = (_key: string, value: unknown): unknown =>
      typeof value === 'string' ? secrets.maskResult(value) : value;
    const tool = { description: description ?? '', parameters: { ...parameters, type: 'object' } };
    tools.set(name, { name, ...JSON.parse(JSON.stringify(tool), mask) });
  }
  return { systemPrompt: secrets.maskResult(result.data.system_prompt ?? '').trim(), tools: [...tools.values()] };
}

/** Some languages cannot leave a key out, so `error: null` beside a result is no failure. */
export function readResult(reply: Reply, secrets: Secrets): { result: string } | { error: string } {
  const data = objectIn(reply) ?? {};
  const text = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const succeeded = 'result' in data && reply.status >= 200 && reply.status < 300;
  if ('error' in data && !(succeeded && data.error === null)) return { error: secrets.maskLog(text(data.error)) };
  if (succeeded) return { result: secrets.maskResult(text(data.result)) };
  throw unexpected('/execute', reply, secrets, '{"result": …} or {"error": …}');
}

function objectIn({ body }: Reply): Record<string, unknown> | undefined {
  const data = tryParseJson(body);
  return isMapping(data) ? data : undefined;
}

function unexpected(path: string, { status, body }: Reply, secrets: Secrets, expected: string): BadReply {
  const start = clip(secrets.maskLog(body).trim(), 200) || 'nothing';
  return new BadReply(`answered ${path} with HTTP ${status} and ${start}, where ${expected} was expected.`);
}

import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { decodeText } from '../../base/decode.js';
import { formatDuration } from '../../base/duration.js';
import { RayError, reasonOf } from '../../base/error.js';
import { fetchWithProxy } from '../../base/fetch.js';
import { sizeText } from '../../base/files.js';
import { MAX_TEXT_BYTES } from '../../base/limits.js';
import { readBody } from '../../base/read-body.js';
import { tryParseJson } from '../format/json.js';
import type { SourceSettings } from './settings.js';

export interface Reply {
  /** What the request was about, for messages. */
  subject: string;
  status: number;
  headers: Headers;
  body: Buffer;
}

/** A longer wait is the user's to decide on. */
const MAX_WAIT_SECONDS = 3;

/** A GET of ClawHub's API that succeeded. Anything else throws, with the reason. */
export async function requestClawHub(
  route: string,
  query: Record<string, string | undefined>,
  settings: SourceSettings,
  subject: string = 'ClawHub',
): Promise<Reply> {
  const address = `${settings.clawHubUrl.replace(/\/+$/, '')}/api/v1/${route}`;
  if (!URL.canParse(address)) throw new RayError('usage', `${subject}: clawhub_url in [raymond.skills] is not set.`);
  const url = new URL(address);
  for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, value);
  const maxBytes = route === 'download' ? settings.maxZipBytes : MAX_TEXT_BYTES;
  let reply = await get(url, subject, maxBytes, settings.timeoutMs);
  if (reply.status === 429 && retryAfter(reply) <= MAX_WAIT_SECONDS) {
    await sleep(retryAfter(reply) * 1000);
    reply = await get(url, subject, maxBytes, settings.timeoutMs);
  }
  if (reply.status === 200) return reply;
  throw refusal(reply);
}

export function parseReply<T>(reply: Reply, schema: z.ZodMiniType<T>): T {
  const result = z.safeParse(schema, tryParseJson(decodeText(reply.body)));
  if (result.success) return result.data;
  const advice = 'Check clawhub_url in [raymond.skills].';
  throw new RayError('unavailable', `${reply.subject}: the reply is not one of ClawHub's API. ${advice}`);
}

async function get(url: URL, subject: string, maxBytes: number, timeoutMs: number): Promise<Reply> {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const response = await fetchWithProxy(url, { signal });
    const body = await readBody(response.body, maxBytes);
    if (!body) throw new RayError('limit', `${subject}: larger than the limit of ${sizeText(maxBytes)}.`);
    return { subject, status: response.status, headers: response.headers, body };
  } catch (cause) {
    if (cause instanceof RayError) throw cause;
    const fault = signal.aborted
      ? `did not answer in ${formatDuration(timeoutMs)}`
      : `cannot be reached (${reasonOf(cause)})`;
    throw new RayError('unavailable', `${subject}: ${url.origin} ${fault}. Try again later.`, { cause });
  }
}

function refusal(reply: Reply): RayError {
  const { subject, status, body, headers } = reply;
  if (status === 404 && subject.startsWith('@')) {
    return new RayError('not_found', `${subject}: ClawHub has no such skill. Look for it with: ray skill search`);
  }
  if (status === 410) return new RayError('not_found', `${subject}: it was removed from ClawHub.`);
  if (status === 409) {
    const owners = z.safeParse(
      z.object({ matches: z.array(z.object({ ref: z.string() })) }),
      tryParseJson(decodeText(reply.body)),
    );
    const choice = owners.data?.matches.map(({ ref }) => ref).join(' or ') || '@owner/slug';
    return new RayError('conflict', `${subject}: several owners have a skill of that name. Choose one: ${choice}`);
  }
  if (status === 429) {
    const wait = Number.isFinite(retryAfter(reply)) ? `in ${retryAfter(reply)} s` : 'later';
    return new RayError('unavailable', `${subject}: too many requests. Try again ${wait}.`);
  }
  const said = headers.get('content-type')?.includes('html') ? '' : decodeText(body.subarray(0, 300)).trim();
  return new RayError('unavailable', `${subject}: the server answered ${status}${said && ` (${said})`}.`);
}

function retryAfter({ headers }: Reply): number {
  return Number.parseInt(headers.get('retry-after') ?? headers.get('ratelimit-reset') ?? '', 10);
}

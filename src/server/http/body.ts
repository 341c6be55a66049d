import { isUtf8 } from 'node:buffer';
import { setTimeout } from 'node:timers/promises';
import type { MiddlewareHandler, Next } from 'hono';
import { RayError } from '../../base/error.js';
import { MIB } from '../../base/limits.js';
import { collectGarbage } from './garbage.js';
import { JsonMeter, pastLimit } from './json-meter.js';
import type { Call, Env } from './route.js';
import { Spool } from './spool.js';

/** Room for a text of 16 MiB from an encoder that escapes all but ASCII, which can triple it. */
const MAX_BODY_MIB = 50;
const MAX_ZIP_MIB = 128;
/** A route that waits for a run must not hold up the next large body. */
const MAX_TURN_MS = 1000;
const WORTH_COLLECTING_BYTES: number = 4 * MIB;
const ANSWER_PATH = /^\/runs\/[^/]+\/asks\/[^/]+$/;

/** `curl -d` and `fetch` label JSON as a form or as text unless told otherwise. */
export async function treatAsJson(c: Call, next: Next): Promise<void> {
  const { headers } = c.req.raw;
  const hasBody = headers.has('transfer-encoding') || Number(headers.get('content-length')) > 0;
  if (!hasBody) headers.delete('content-type');
  else if (['', 'text/plain', 'application/x-www-form-urlencoded'].includes(mediaTypeOf(c))) {
    headers.set('content-type', 'application/json');
  }
  await next();
}

/** Reads a body within its limits, for `c.req.json()` or `c.req.arrayBuffer()`. Large ones wait in `folder` for their turn. */
export function readBody(folder: string): MiddlewareHandler<Env> {
  let lastTurn: Promise<unknown> = Promise.resolve();
  return async (c: Call, next: Next): Promise<void> => {
    // An upload goes to disk as it comes, within the limits of its ask.
    if (mediaTypeOf(c) === '' || (isMultipart(c) && ANSWER_PATH.test(c.req.path))) return next();
    const spool = new Spool(folder);
    const handle = async (): Promise<void> => {
      freeCopies(spool);
      await offer(c, spool);
      freeCopies(spool);
      await next();
    };
    try {
      await receive(c, spool);
      if (!spool.isLarge) return await handle();
      const turn = lastTurn;
      const handled = turn.then(handle);
      lastTurn = turn.then(() => Promise.race([handled.catch(() => {}), setTimeout(MAX_TURN_MS, 0, { ref: false })]));
      await handled;
    } finally {
      await spool.discard();
    }
  };
}

async function receive(c: Call, spool: Spool): Promise<void> {
  const meter = isJson(c) ? new JsonMeter() : undefined;
  const mib = !meter && c.req.path === '/skills/import' ? MAX_ZIP_MIB : MAX_BODY_MIB;
  if (Number(c.req.header('content-length')) > mib * MIB) throw pastLimit(`${mib} MiB`);
  // The connection must outlive a refusal, to carry it.
  for await (const chunk of c.env.incoming.iterator({ destroyOnReturn: false })) {
    if (spool.size + chunk.length > mib * MIB) throw pastLimit(`${mib} MiB`);
    meter?.add(chunk);
    await spool.add(chunk);
  }
}

async function offer(c: Call, spool: Spool): Promise<void> {
  if (!isJson(c)) {
    c.req.arrayBuffer = async (): Promise<ArrayBuffer> => {
      const { buffer, byteOffset, length } = await spool.read();
      return length === buffer.byteLength ? buffer : buffer.slice(byteOffset, byteOffset + length);
    };
    return;
  }
  const text = await textOf(spool);
  freeCopies(spool);
  const parsed = parse(text);
  // Each route has its own words for a body that is not JSON, and some never look.
  parsed.catch(() => {});
  c.req.json = <Value>(): Promise<Value> => parsed as Promise<Value>;
}

async function textOf(spool: Spool): Promise<string> {
  const bytes = await spool.read();
  // A lenient decoder would put U+FFFD into an answer, and an answer cannot be taken back.
  if (!isUtf8(bytes)) {
    throw new RayError('usage', 'the body is not UTF-8. Convert it, or give its Content-Type if it is not JSON.');
  }
  return bytes.toString().replace(/^\ufeff/, '');
}

async function parse(text: string): Promise<unknown> {
  return JSON.parse(text);
}

function freeCopies({ size }: Spool): void {
  if (size > WORTH_COLLECTING_BYTES) collectGarbage();
}

function isJson(c: Call): boolean {
  // These two routes read JSON whatever the body is labelled as.
  const always = c.req.method === 'POST' && (c.req.path === '/mcp' || ANSWER_PATH.test(c.req.path));
  return always || mediaTypeOf(c).endsWith('json');
}

export function isMultipart(c: Call): boolean {
  return mediaTypeOf(c) === 'multipart/form-data';
}

function mediaTypeOf(c: Call): string {
  return c.req.raw.headers.get('content-type')?.split(';')[0]?.trim().toLowerCase() ?? '';
}

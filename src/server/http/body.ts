import { isUtf8 } from 'node:buffer';
import type { Next } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { RayError } from '../../language/error.js';
import { MIB } from '../../language/limits.js';
import type { Call } from './route.js';

/** Room for a text of 16 MiB with its escapes. */
const MAX_JSON_MIB = 64;
const MAX_OTHER_MIB = 128;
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

export async function limitBody(c: Call, next: Next): Promise<void> {
  // An upload goes to disk as it comes, within the limits of its ask.
  if (mediaTypeOf(c) === '' || (isMultipart(c) && ANSWER_PATH.test(c.req.path))) return next();
  const mib = mediaTypeOf(c).endsWith('json') ? MAX_JSON_MIB : MAX_OTHER_MIB;
  const onError = (): never => {
    throw new RayError('limit', `the request is past the limit of ${mib} MiB. Put the bulk in a file.`);
  };
  await bodyLimit({ maxSize: mib * MIB, onError })(c, next);
}

/** A lenient decoder would put U+FFFD into an answer, and an answer cannot be taken back. */
export async function requireUtf8(c: Call, next: Next): Promise<void> {
  // These two routes read JSON whatever the body is labelled as.
  const answers = c.req.path === '/mcp' || (ANSWER_PATH.test(c.req.path) && !isMultipart(c));
  const isJson = mediaTypeOf(c).endsWith('json') || (answers && c.req.method === 'POST');
  if (isJson && !isUtf8(await c.req.arrayBuffer())) {
    throw new RayError('usage', 'the body is not UTF-8. Convert it, or give its Content-Type if it is not JSON.');
  }
  await next();
}

export function isMultipart(c: Call): boolean {
  return mediaTypeOf(c) === 'multipart/form-data';
}

function mediaTypeOf(c: Call): string {
  return c.req.raw.headers.get('content-type')?.split(';')[0]?.trim().toLowerCase() ?? '';
}

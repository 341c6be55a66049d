import { hash, timingSafeEqual } from 'node:crypto';
import { isIP, isIPv4 } from 'node:net';
import { hostname } from 'node:os';
import type { MiddlewareHandler, Next } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { HTTPException } from 'hono/http-exception';
import type { Actor } from '../../machine/ask.js';
import { localUser } from '../../runner/answers/answer.js';
import { By } from '../api/common.js';
import type { DaemonOptions } from '../daemon.js';
import { checked } from './errors.js';
import type { Env, RequestContext } from './route.js';

const COOKIE_SECONDS: number = 30 * 24 * 3600;

const SIGN_IN = `<!doctype html><html lang="en"><meta charset="utf-8"><title>ray</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<main><h1>ray</h1><form><label>This daemon's token <input name="token" type="password" autofocus></label>
<button>Open</button></form><p>If this browser has given it before, leave it empty.</p></main></html>`;

/** Refuses requests from other sites' pages and, if a token is set, requests without it. */
export function guardAccess(options: DaemonOptions): MiddlewareHandler<Env> {
  return async (c: RequestContext, next: Next): Promise<Response | undefined> => {
    c.header('X-Content-Type-Options', 'nosniff');
    c.header('Cross-Origin-Resource-Policy', 'same-origin');
    c.header('Cache-Control', 'no-store');
    checkHost(c, options);
    checkOrigin(c);
    const refusal = options.token && c.req.path !== '/healthz' ? checkToken(c, options.token) : undefined;
    if (!refusal) await next();
    return refusal;
  };
}

/** Who sent a request and through what, for the history. `by` is the request's own field. */
export function actorOf(c: RequestContext, by?: string | null): Actor {
  const address = c.env.incoming.socket.remoteAddress?.replace(/^::ffff:/, '') ?? 'unknown';
  return {
    by: by || checked(By, c.req.header('X-Ray-By')) || (isLoopback(address) ? localUser() : address),
    via: c.req.header('X-Ray-Client') === 'web' ? 'web' : 'http',
  };
}

export function isLoopback(host: string): boolean {
  return ['localhost', '::1'].includes(host.toLowerCase()) || (isIPv4(host) && host.startsWith('127.'));
}

/** Guards against DNS rebinding, in which another site points its own name at this machine. */
function checkHost(c: RequestContext, { host, allowedHosts }: DaemonOptions): void {
  const name = new URL(c.req.url).hostname.replace(/^\[|\]$/g, '');
  const names = isLoopback(host) ? allowedHosts : [...allowedHosts, host, hostname()];
  if (isLoopback(name) || names.some((each) => each.toLowerCase() === name)) return;
  if (!isLoopback(host) && isIP(name)) return;
  const message = `the Host ${name} is not a name of this daemon. If it should be, start it with --allow-host ${name}.`;
  throw new HTTPException(403, { message });
}

function checkOrigin(c: RequestContext): void {
  const origin = c.req.header('Origin');
  if (origin === undefined || (URL.canParse(origin) && new URL(origin).host === new URL(c.req.url).host)) return;
  throw new HTTPException(403, { message: `the Origin ${origin} is not this daemon's, so its pages may not call it.` });
}

function checkToken(c: RequestContext, token: string): Response | undefined {
  // Cookies are shared by all ports of a host.
  const name = `ray_${c.env.incoming.socket.localPort}`;
  const pass = digest(`cookie ${token}`).toString('hex');
  const isPage = c.req.method === 'GET' && c.req.path === '/';
  const given = isPage ? c.req.query('token') : undefined;
  const bearer = /^Bearer +(.+)$/i.exec(c.req.header('Authorization') ?? '')?.[1];
  const known = same(bearer, token) || same(getCookie(c, name), pass);
  if (given !== undefined && (known || same(given, token))) {
    setCookie(c, name, pass, { httpOnly: true, sameSite: 'Strict', path: '/', maxAge: COOKIE_SECONDS });
    // Relative, as a proxy may serve the page under a prefix.
    return c.redirect('./', 303);
  }
  if (known) return undefined;
  c.header('WWW-Authenticate', 'Bearer');
  if (!isPage) return c.json({ error: 'this daemon needs its token. Send "Authorization: Bearer TOKEN".' }, 401);
  c.header('Content-Security-Policy', "default-src 'none'; form-action 'self'; frame-ancestors 'none'");
  return c.html(SIGN_IN, 401);
}

function same(given: string | undefined, secret: string): boolean {
  return given !== undefined && timingSafeEqual(digest(given), digest(secret));
}

function digest(text: string): Buffer {
  return hash('sha256', text, 'buffer');
}

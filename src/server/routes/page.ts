import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RayError } from '../../base/error.js';
import { unlessMissing } from '../../store/files.js';
import type { App } from '../http/route.js';

const FILES: [path: string, file: string, type: string][] = [
  ['/', 'index.html', 'text/html'],
  ['/app.js', 'app.js', 'text/javascript'],
  ['/app.css', 'app.css', 'text/css'],
];

const POLICY: string = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src 'self' data: blob:",
  "frame-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** The page has its views after a `#`, so it needs no other path. */
export function pageRoutes(app: App): void {
  for (const [path, file, type] of FILES) {
    app.get(path, (c) => {
      const text = unlessMissing(() => readFileSync(join(import.meta.dirname, 'web', file), 'utf8'));
      if (text === undefined)
        throw new RayError('not_found', `this build of ray has no web/${file}. Install it again.`);
      return c.body(text, 200, {
        'Content-Type': `${type}; charset=utf-8`,
        'Content-Security-Policy': POLICY,
        'Referrer-Policy': 'same-origin',
      });
    });
  }
}

// A specifier is how a command or a tag names a workflow: a path (also into a zip), a URL, `skill:NAME` or `builtin:NAME`.
import { basename, posix, resolve } from 'node:path';
import { RayError } from '../../base/error.js';

/** Marks a folder in which `ray pack` put a workflow beside those it calls, and names that workflow. */
export const PACK_FILE = 'ray-pack.json';

const HASH = /(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])/i;

export function isUrl(specifier: string): boolean {
  return /^[a-z][a-z0-9+.-]+:\/\//i.test(specifier);
}

export function isSkill(specifier: string): boolean {
  return specifier.startsWith('skill:');
}

export function isBuiltin(specifier: string): boolean {
  return specifier.startsWith('builtin:');
}

export function isYamlName(path: string): boolean {
  return /\.ya?ml$/i.test(path);
}

/** Where `specifier` leads from `base`. Either may be a path or a URL. */
export function locationOf(base: string, specifier: string): string {
  if (isUrl(specifier)) return parseUrl(specifier).href;
  if (!isUrl(base) || posix.isAbsolute(specifier)) return resolve(base, specifier);
  const url = parseUrl(base);
  url.pathname = posix.resolve(url.pathname, specifier.replaceAll('%', '%25'));
  return url.href;
}

export function parseUrl(text: string): URL {
  if (!URL.canParse(text)) throw new RayError('invalid', `${text} is not a valid address.`);
  return new URL(text);
}

/** Each way to read `path` as a zip and a path inside it, outermost first. */
export function zipSplits(path: string): { zip: string; inner: string }[] {
  return [...path.matchAll(/\.zip(?=[\\/]|$)/gi)].map(({ index }) => ({
    zip: path.slice(0, index + 4),
    inner: path.slice(index + 5),
  }));
}

export function lastPartOf(location: string): string {
  return isUrl(location) ? unescapeUrl(posix.basename(parseUrl(location).pathname)) : basename(location);
}

export function unescapeUrl(text: string): string {
  return new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get('text') ?? text;
}

export function hashInName(path: string): string | undefined {
  return HASH.exec(basename(path))?.[0].toLowerCase();
}

/** The name of the workflow in a zip or YAML file. A hash is left out, since it changes with every release. */
export function stemOfLocation(location: string): string {
  const stem = lastPartOf(location).replace(/\.(zip|ya?ml)$/i, '');
  return stem.replace(/[-_.][0-9a-f]{64}$/i, '') || stem;
}

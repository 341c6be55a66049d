import { useEffect, useState } from 'preact/hooks';
import { attempt } from '../base/error.js';

/** `#/runs/a%20b?status=failed` has the path `['runs', 'a b']`. */
export interface Route {
  path: string[];
  query: URLSearchParams;
}

export function useRoute(): Route {
  const [route, setRoute] = useState(readRoute);
  useEffect(() => {
    const update = (): void => setRoute(readRoute());
    addEventListener('hashchange', update);
    update();
    return (): void => removeEventListener('hashchange', update);
  }, []);
  return route;
}

/** A path with each part escaped, and a query of the values that are set. For the API and, after `#`, for the page. */
export function pathTo(parts: string[], query: Record<string, string | number | undefined> = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `/${parts.map(encodeURIComponent).join('/')}${given.length > 0 ? `?${new URLSearchParams(given)}` : ''}`;
}

export function linkTo(...parts: string[]): string {
  return `#${pathTo(parts)}`;
}

function readRoute(): Route {
  const [path = '', query] = location.hash.slice(1).split('?');
  return { path: path.split('/').filter(Boolean).map(decode), query: new URLSearchParams(query) };
}

function decode(part: string): string {
  // A link cut off inside a %XX escape cannot be decoded. Left as it is, it matches nothing, and the page says so.
  return attempt(() => decodeURIComponent(part)) ?? part;
}

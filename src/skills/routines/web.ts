// The services of a tool.mjs that reach the network.

import { MIMEType } from 'node:util';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import type { AnyFeed } from 'feedsmith';
import { messageOf, reasonOf } from '../../base/error.js';
import { fetchWithProxy } from '../../base/fetch.js';
import { MIB } from '../../base/limits.js';
import { readBody } from '../../base/read-body.js';

export interface Headline {
  /** The same from one fetch to the next. */
  id: string;
  title: string;
  link: string;
  /** As the feed has it, perhaps with HTML. */
  description: string;
  published: string;
}

const MAX_BYTES: number = 10 * MIB;
/** Short of the tool's own limit, so that it can catch the failure. */
const TIMEOUT_MS = 6000;

export async function fetchHeadlines({
  feedUrl,
  maxItems = 10,
}: {
  feedUrl?: string;
  maxItems?: number;
} = {}): Promise<Headline[]> {
  const { text, url } = await download(feedUrl);
  const { parseFeed } = await import('feedsmith');
  let feed: AnyFeed;
  try {
    feed = parseFeed(text);
  } catch (cause) {
    throw new Error(`${nameOf(url)} is not an RSS or Atom feed (${messageOf(cause)})`, { cause });
  }
  return itemsOf(feed)
    .slice(0, Number(maxItems))
    .map(({ id, title = '', link = '', description = '', published = '' }) => ({
      id: id || link || `${title} ${published}`,
      ...{ title, description, published },
      link: link && URL.canParse(link, url) ? new URL(link, url).href : link,
    }));
}

export async function searchWeb(searxngUrl: string | undefined, query: string): Promise<object> {
  if (!searxngUrl) throw new Error('searchWeb needs searxng_url under [raymond.routines]');
  const address = `${searxngUrl.replace(/(?:\/search)?\/*$/, '')}/search`;
  const { text } = await download(`${address}?${new URLSearchParams({ q: query, format: 'json' })}`);
  const { results = [] }: { results?: Record<string, unknown>[] } = JSON.parse(text);
  return { results: results.slice(0, 10).map(({ title, url, content = '' }) => ({ title, url, content })) };
}

function itemsOf({ format, feed }: AnyFeed): Partial<Headline>[] {
  if (format === 'atom') {
    return (feed.entries ?? []).map(({ id, title, links, summary, content, published, updated }) => ({
      ...{ id, title: title?.value, description: summary?.value ?? content?.value, published: published ?? updated },
      link: links?.find(({ rel = 'alternate' }) => rel === 'alternate')?.href,
    }));
  }
  if (format === 'json') {
    return (feed.items ?? []).map(({ id, title, url, summary, content_text, date_published }) => {
      return { id, title, link: url, description: summary ?? content_text, published: date_published };
    });
  }
  if (format === 'rdf') return (feed.items ?? []).map((item) => ({ ...item, published: item.dc?.dates?.[0] }));
  return (feed.items ?? []).map((item) => ({ ...item, id: item.guid?.value, published: item.pubDate }));
}

async function download(url: string | undefined): Promise<{ text: string; url: string }> {
  if (!url || !/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new Error('the address must start with http:// or https://');
  try {
    const response = await fetchWithProxy(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    const body = await readBody(response.body, MAX_BYTES);
    if (!body) throw new Error(`it is over ${MAX_BYTES / MIB} MiB`);
    const charset = new MIMEType(response.headers.get('content-type') || 'text/xml').params.get('charset');
    return { text: legacyHookDecode(body, charset ?? 'utf-8'), url: response.url };
  } catch (cause) {
    throw new Error(`${nameOf(url)} cannot be fetched: ${reasonOf(cause)}`, { cause });
  }
}

/** A private feed has its key in the query. */
function nameOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

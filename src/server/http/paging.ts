import { setImmediate } from 'node:timers/promises';
import * as z from 'zod';
import { RayError } from '../../base/error.js';
import { NEXT_CURSOR, type PageQuery, TOTAL_COUNT } from '../api/common.js';
import type { RequestContext } from './route.js';

/** How many items are read before other requests get their turn. */
const BATCH = 100;

/** An item's position in a list. Unlike an offset, it stays valid when other items are added or removed. */
export interface SortKey {
  order: number;
  id: string;
}

export const PAGE_HEADERS = z.object({ [TOTAL_COUNT]: z.string(), [NEXT_CURSOR]: z.string().optional() });

/** Sorts `items`, sets the paging headers, and gives the view of each item on the page that has one. */
export async function pageOf<Item extends SortKey, View>(
  c: RequestContext,
  items: Item[],
  { limit = items.length, cursor }: PageQuery,
  view: (item: Item) => Promise<View | undefined>,
): Promise<View[]> {
  const after = cursor ? parseCursor(cursor) : undefined;
  const rest = (after ? items.filter((item) => compare(item, after) > 0) : items).sort(compare);
  const page = rest.slice(0, limit);
  const last = page.at(-1);
  c.header(TOTAL_COUNT, String(items.length));
  if (last && rest.length > limit) c.header(NEXT_CURSOR, Buffer.from(`${last.order} ${last.id}`).toString('base64url'));
  const views: View[] = [];
  for (const [index, item] of page.entries()) {
    if (index % BATCH === BATCH - 1) await setImmediate();
    const each = await view(item);
    if (each !== undefined) views.push(each);
  }
  return views;
}

function compare(a: SortKey, b: SortKey): number {
  return a.order - b.order || Number(a.id > b.id) - Number(a.id < b.id);
}

function parseCursor(cursor: string): SortKey {
  const [, order, id] = /^(-?[\d.]+) (.+)$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (id !== undefined) return { order: Number(order), id };
  throw new RayError('usage', `cursor: not one of this daemon's. Give the ${NEXT_CURSOR} header of the page before.`);
}

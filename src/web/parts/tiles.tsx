import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { TextField } from '../forms/fields.js';
import { Button } from './layout.js';

interface Props<Item> {
  items: Item[];
  search: string;
  /** What a search looks through. */
  wordsOf(item: Item): string[];
  /** Shown if nothing matches. */
  empty: VNode;
  /** An `li` with a key. */
  children(item: Item): VNode;
}

const PAGE = 60;

/** The items that match a search, a page at a time. */
export function Tiles<Item>({ items, search, wordsOf, empty, children }: Props<Item>): VNode {
  const [limit, setLimit] = useState(PAGE);
  const wanted = search.trim().toLowerCase();
  const found = items.filter((item) => wordsOf(item).join(' ').toLowerCase().includes(wanted));
  return (
    <>
      {found.length === 0 && empty}
      <ul class="tiles">{found.slice(0, limit).map((item) => children(item))}</ul>
      {found.length > limit && (
        <Button onClick={(): void => setLimit(limit + PAGE)}>Show more ({found.length - limit})</Button>
      )}
    </>
  );
}

/** Tiles under a search field of their own. */
export function SearchedTiles<Item>(props: Omit<Props<Item>, 'search'>): VNode {
  const [search, setSearch] = useState('');
  return (
    <>
      <div class="filters">
        <TextField label="Search" attributes={{ type: 'search' }} value={search} onChange={setSearch} />
      </div>
      <Tiles {...props} search={search} />
    </>
  );
}

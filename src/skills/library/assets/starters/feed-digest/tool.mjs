export const description = 'Fetches further headlines of the feed that have not been seen yet.';

export const configFields = {
  feedUrl: { label: 'Feed address', type: 'url', hint: 'RSS or Atom' },
  maxItems: { label: 'Headlines in a digest', type: 'number', min: 1, max: 50, integer: true, hint: '10 by default' },
};

export default async function fetchNews(_ctx, _state, { fetchHeadlines, recall }, { feedUrl, maxItems }) {
  if (!feedUrl) return { available: false, reason: 'no feed address (feedUrl) is set' };
  const headlines = [];
  for (const { id, title, link, description } of await fetchHeadlines({ feedUrl, maxItems: 200 })) {
    // An id such as "1" is unique only within its feed.
    const key = `${feedUrl} ${id}`;
    if (recall.seen(key) || headlines.length >= (Number(maxItems) || 10)) continue;
    recall.remember(key);
    headlines.push({ title, link, summary: description.slice(0, 500) });
  }
  return headlines.length > 0 ? { headlines } : { available: false, reason: 'the feed has nothing new' };
}

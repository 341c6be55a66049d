import { expect, test } from 'vitest';
import { fetchWithProxy } from '../../src/base/fetch.js';
import { startProxy } from '../support/proxy.js';

test('the variables choose the route, as people write them', async () => {
  const [proxy, site] = [await startProxy('proxied'), await startProxy('direct')];
  const route = async (env) => (await fetchWithProxy(site.url, {}, env)).text();
  expect(await route({})).toBe('direct');
  expect(await route({ http_proxy: proxy.url })).toBe('proxied');
  expect(await route({ HTTP_PROXY: proxy.host })).toBe('proxied');
  expect(await route({ https_proxy: proxy.url })).toBe('direct');
  expect(await route({ http_proxy: proxy.url, no_proxy: 'localhost, 127.0.0.1' })).toBe('direct');
  expect(await route({ http_proxy: proxy.url, NO_PROXY: '*' })).toBe('direct');
  await expect(route({ http_proxy: 'http://me:secret@' })).rejects.toThrow(
    /^http_proxy must be an address(?!.*secret)/,
  );
  await expect(fetchWithProxy(`https://${site.host}`, {}, { https_proxy: proxy.url })).rejects.toThrow();
  expect(proxy.requests).toEqual([`GET ${site.url}/`, `GET ${site.url}/`, `CONNECT ${site.host}`]);
  expect(await (await fetch(site.url)).text()).toBe('direct');
});

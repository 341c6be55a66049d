import { createHash } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fetchHeadlines } from '../../src/skills/routines/web.js';
import { send } from '../../src/skills/services/protocol.js';
import { startProxy } from '../support/proxy.js';
import { repository, Sandbox } from '../support/sandbox.js';

const ZIP = `flow-${createHash('sha256').update('another').digest('hex')}.zip`;

test('a download and a search for skills go through the proxy', async () => {
  const [proxy, site] = [await startProxy(), await startProxy()];
  const box = new Sandbox({ '.raymond/config.toml': `[raymond.skills]\nclawhub_url = "${site.url}"` });
  const env = { http_proxy: proxy.url };
  expect((await box.ray([`${site.url}/${ZIP}`], { env })).stderr).toContain('not the one in its name');
  await box.ray(['skill', 'search', 'pdf'], { env });
  expect(proxy.requests).toEqual([`GET ${site.url}/${ZIP}`, expect.stringContaining(`${site.url}/api/v1/search`)]);
  expect(site.requests).toEqual([]);
});

test('a feed goes through the proxy, and a call of a tool service does not', async () => {
  const feed = '<rss version="2.0"><channel><title>t</title><item><title>proxied</title></item></channel></rss>';
  const [proxy, site] = [await startProxy(feed), await startProxy('direct')];
  vi.stubEnv('http_proxy', proxy.url).stubEnv('no_proxy', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await fetchHeadlines({ feedUrl: site.url })).toMatchObject([{ title: 'proxied' }]);
  expect((await send(new URL(site.url), { signal: new AbortController().signal })).body).toBe('direct');
});

test('a program that uses the library keeps its own requests off the proxy', async () => {
  const [proxy, site] = [await startProxy(), await startProxy('direct')];
  const script = `new (require('${repository}/dist/index.js').Ray)().start({ workflow: '${site.url}/${ZIP}' })
    .catch(() => fetch('${site.url}')).then((response) => response.text()).then(console.log)`;
  const { stdout } = await new Sandbox().start(process.execPath, ['-e', script], { env: { http_proxy: proxy.url } })
    .exit;
  expect([stdout, proxy.requests.length]).toEqual(['direct\n', 1]);
});

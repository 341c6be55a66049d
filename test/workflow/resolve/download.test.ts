import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bundleWorkflow, copyBundle } from '../../../src/workflow/archive/bundle.js';
import { download } from '../../../src/workflow/resolve/download.js';
import { createResolver } from '../../../src/workflow/resolve/resolver.js';
import { DONE, project, sha256 } from '../support.js';

async function serve(listener: RequestListener) {
  const requests: string[] = [];
  const server = createServer(listener).on('request', ({ url }) => requests.push(url));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

test('a zip is downloaded once, through a redirect, and then works offline', async () => {
  const { cacheDir, resolve, resolver, zip } = project();
  const bytes = await zip('x.zip', { 'START.md': DONE, 'my child/START.md': 'child' });
  const { origin, requests } = await serve((request, response) =>
    request.url === '/blob' ? response.end(bytes) : response.writeHead(302, { location: '/blob' }).end(),
  );
  const url = `${origin}/flow-${sha256(bytes)}.zip?v=1`;
  const offline = createResolver({ cacheDir, offline: true });
  await expect(offline.open(url)).rejects.toThrow('not downloaded yet');
  const entry = await resolve(url);
  expect(entry.scope).toMatchObject({ kind: 'zip', name: 'flow', location: url });
  expect((await offline.open(url)).read('START.md')).toBe(DONE);
  const child = await resolve('my child', entry.scope.base);
  expect([child.scope.name, (await offline.open(child.scope.location)).read('START.md')]).toEqual([
    'my child',
    'child',
  ]);
  expect(await bundleWorkflow(entry, resolver)).toMatchObject({
    location: 'flow',
    files: [{ name: 'flow/START.md' }, {}],
  });
  expect(requests).toHaveLength(2);
});

test('a downloaded zip reaches its sibling on the server', async () => {
  const { resolve, zip } = project();
  const zips = [await zip('a.zip', { 'START.md': 'a' }), await zip('b.zip', { 'START.md': 'b' })];
  const { origin } = await serve((request, response) => response.end(zips[request.url.startsWith('/v1/b-') ? 1 : 0]));
  const { scope } = await resolve(`${origin}/v1/a-${sha256(zips[0])}.zip`);
  expect((await resolve(`../b-${sha256(zips[1])}.zip`, scope.base)).scope.read('START.md')).toBe('b');
});

test.each<[string, RequestListener]>([
  ['not the one in its name', (_, response) => response.end('other bytes')],
  ['the server answered 404', (_, response) => response.writeHead(404).end()],
  ['larger than the limit', (_, response) => response.writeHead(200, { 'content-length': 2 ** 31 }).write('x')],
  ['cannot be downloaded', (request) => request.socket.destroy()],
  ['more than 10 redirects', (request, response) => response.writeHead(302, { location: request.url }).end()],
  ['https only', (request, response) => response.writeHead(302, { location: `ftp://${request.headers.host}/` }).end()],
])('a download is refused, leaving nothing: %s', async (message, listener) => {
  const { cacheDir, resolve } = project();
  const { origin } = await serve(listener);
  await expect(resolve(`${origin}/x-${sha256('')}.zip`)).rejects.toThrow(message);
  expect(readdirSync(join(cacheDir, 'zips'))).toEqual([]);
});

test('an address without a hash is not fetched', async () => {
  const { origin, requests } = await serve((_, response) => response.end());
  await expect(project().resolve(`${origin}/x.zip`)).rejects.toThrow('must name a zip and its SHA-256');
  expect(requests).toEqual([]);
});

test('a body that gives no length is cut off at the limit', async () => {
  const { origin } = await serve((_, response) => response.write('x'.repeat(2000)));
  await expect(download(origin, project().box.path('x'), 1000)).rejects.toThrow('limit of 1000 bytes');
});

test('the copy of a downloaded pack keeps its siblings', async () => {
  const { box, resolve, resolver, zip } = project();
  const bytes = await zip('x.zip', {
    'ray-pack.json': '{"version": 1, "workflow": "workflows/my flöw"}',
    'workflows/my flöw/START.md': '<reset-workflow>../gate</reset-workflow>',
    'workflows/gate/START.md': DONE,
  });
  const { origin } = await serve((_, response) => response.end(bytes));
  const bundle = await bundleWorkflow(await resolve(`${origin}/flow-${sha256(bytes)}.zip`), resolver);
  const { scope } = await resolve(copyBundle(bundle, box.path('copy')));
  expect([scope.name, (await resolve('../gate', scope.base)).scope.read('START.md')]).toEqual(['my flöw', DONE]);
});

test.each([
  ['START.md', '../'],
  ['START.md', '../../shared/'],
  ['states/START.md', '../'],
])('the copy of a download whose %s calls %sb.zip holds that zip', async (start, way) => {
  const { box, resolve, resolver, zip } = project();
  const b = await zip('b.zip', { 'START.md': 'b' });
  const specifier = `${way}b-${sha256(b)}.zip`;
  const a = await zip('a.zip', { [start]: `<reset-workflow>${specifier}</reset-workflow>`, 'workflow.yaml': 'id: a' });
  const { origin } = await serve((request, response) => response.end(request.url.includes('/b-') ? b : a));
  const bundle = await bundleWorkflow(await resolve(`${origin}/flows/v1/a-${sha256(a)}.zip`), resolver);
  const { scope } = await resolve(copyBundle(bundle, box.path('copy')));
  expect((await resolve(specifier, scope.base)).scope.read('START.md')).toBe('b');
});

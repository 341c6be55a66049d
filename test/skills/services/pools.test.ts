import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { createSupervisor } from '../../../src/process/lineage.js';
import { loadSkill } from '../../../src/skills/format/load.js';
import { ServicePools } from '../../../src/skills/services/pools.js';
import { Log, readSecrets, Secrets } from '../../../src/skills/services/secrets.js';
import { Sandbox } from '../../support/sandbox.js';
import { SEED } from '../../support/seed.js';
import { addService, COMMAND, KEY, living, started } from './support.js';

function open(service = {}, limits = {}) {
  const sandbox = new Sandbox();
  addService(sandbox, service);
  const supervisor = createSupervisor({ token: randomUUID() });
  const options = { supervisor, env: sandbox.env, scratch: () => sandbox.root, startMs: 60_000, callMs: 60_000 };
  const host = new ServicePools({ ...options, ...limits });
  onTestFinished(() => host.close());
  const pool = () => host.poolOf(loadSkill(sandbox.path('.raymond/skills/svc')));
  const call = (tool, params = {}) => pool().call(tool, params, new AbortController().signal);
  return { sandbox, host, pool, call };
}

test('a pool spreads its calls, replaces the dead, and leaves nothing behind', async () => {
  const { sandbox, host, pool, call } = open({ header: `${COMMAND}\nPOOL_SIZE: "2"` });
  expect((await pool().schema()).systemPrompt).toBe('SYSTEM-PROMPT');
  const [one, two] = await Promise.all([call('pid'), call('pid')]);
  expect(one).not.toEqual(two);
  await expect(call('die')).rejects.toThrow(/^the service svc exited with code 7 during die.*last words \[KEY\]/s);
  await pool().schema();
  expect([started(sandbox).length, living(sandbox).length]).toEqual([3, 2]);
  await host.close();
  expect(living(sandbox)).toEqual([]);
});

test('an instance that hangs fails the call, and is ended', async () => {
  const { sandbox, pool, call } = open({ mode: 'stubborn' }, { callMs: 200 });
  await expect(call('hang')).rejects.toThrow(/svc did not answer hang within 0.2 s.*starting with \[KEY\]/s);
  await pool().schema();
  await expect.poll(() => living(sandbox)).toEqual([started(sandbox)[1]]);
});

test.each([
  [{ mode: 'exit' }, /svc exited with code 3 before it was ready.*starting with \[KEY\]/s],
  [{ mode: 'html' }, /svc answered \/schema with HTTP 200 and <h1>Welcome/],
  [{ mode: 'nameless' }, /svc sent a bad schema: tools.0.name must be text/],
  [{ mode: 'twice' }, /svc sent a bad schema: two tools are named a/],
  [{ header: 'command: [no-such-program]' }, /svc failed \(no-such-program was not found\)/],
  [{ header: 'command: x\nimage: y' }, /SKILL.md: it has image and command/],
  [{ header: 'command: x\nPOOL_SIZE: 1000' }, /POOL_SIZE must be 32 at most/],
])('a bad start: %j', async (service, message) => {
  const { sandbox, pool } = open(service);
  await expect(async () => pool().schema()).rejects.toThrow(message);
  await expect.poll(() => living(sandbox)).toEqual([]);
});

test('a service that never gets ready is given up', async () => {
  const { sandbox, host, pool } = open({ mode: 'mute' }, { startMs: 300 });
  await expect(pool().schema()).rejects.toThrow('the service svc was not ready within 0.3 s');
  await host.close();
  expect(living(sandbox)).toEqual([]);
});

test('replies', async () => {
  const { sandbox, call } = open();
  const reply = (body, status = 200) => call('reply', { body, status });
  expect(await reply('{"result": {"a": [true, "$KEY"]}}')).toEqual({ result: '{"a":[true,"[KEY]"]}' });
  expect(await reply('{"result": null, "error": null}')).toEqual({ result: 'null' });
  expect(await reply('{"result": 1, "error": ""}')).toEqual({ error: '' });
  expect(await reply('{"error": "bad $KEY"}', 400)).toEqual({ error: 'bad [KEY]' });
  await expect(reply('oops $KEY', 500)).rejects.toThrow('svc answered /execute with HTTP 500 and oops [KEY]');
  await expect(reply('{}')).rejects.toThrow('{"result": …} or {"error": …} was expected');
  await expect(reply('x'.repeat(17 * 2 ** 20))).rejects.toThrow('past the limit of 16 MiB');
  expect(started(sandbox)).toHaveLength(1);
});

test('a url is used where it is, with its token', async () => {
  const server = createServer(({ url, headers }, response) => {
    response.end(JSON.stringify({ tools: [], result: `${url} ${headers.authorization === `Bearer ${KEY}`}` }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { sandbox, call } = open({ header: `url: http://127.0.0.1:${(server.address() as AddressInfo).port}/v1/` });
  expect(await call('any')).toEqual({ result: '/v1/execute false' });
  sandbox.write({ '.raymond/skills/svc/.env': `SERVICE_TOKEN=${KEY}` });
  expect(await call('any')).toEqual({ result: '/v1/execute true' });
});

test('no part of a value reaches the end of a log, however it is split or cut', () => {
  const value = 'QZ'.repeat(150);
  const piece = fc.oneof(
    fc.constant(value),
    fc.nat(900).map((length) => '.'.repeat(length)),
  );
  const property = fc.property(
    fc.array(piece, { size: 'large' }),
    fc.integer({ min: 7, max: 5000 }),
    (pieces, size) => {
      const log = new Log(new Secrets({ A: value }));
      const text = pieces.join('-');
      for (let at = 0; at < text.length; at += size) log.add(text.slice(at, at + size));
      expect(log.tail()).not.toMatch(/[QZ]/);
    },
  );
  fc.assert(property, { seed: SEED });
});

test('a .env is read as people type it', () => {
  const sandbox = new Sandbox();
  addService(sandbox);
  const lines = [
    '\uFEFFA=1\t',
    '  ',
    'export B = two',
    '  # A comment',
    '\tC="pa#ss" # Another',
    'a stray note',
    'D=4',
  ];
  sandbox.write({ '.raymond/skills/svc/.env': lines.join('\r\n') });
  const { values } = readSecrets(loadSkill(sandbox.path('.raymond/skills/svc')));
  expect(values).toEqual({ A: '1', B: 'two', C: 'pa#ss', D: '4' });
});

test('a value of any length is masked, and so are values that overlap', () => {
  const long = 'x'.repeat(70_000);
  const secrets = new Secrets({ LONG: long, A: 'abcdef', B: 'defghi', PART: 'bcde' });
  expect(secrets.maskLog(`1 ${long} 2 abcdefghi 3 bcde`)).toBe('1 [LONG] 2 [A][B] 3 [PART]');
});

test.each([
  ['"a\\nb"', 'BIG has several lines'],
  ['x'.repeat(65_532), 'BIG is over 64 KiB'],
])("a value that Docker's env file cannot hold is refused before the engine is called: %#", async (value, message) => {
  const { sandbox, pool } = open({ header: 'image: tools' }, { engine: 'no-such-engine' });
  sandbox.write({ '.raymond/skills/svc/.env': `BIG=${value}` });
  await expect(pool().schema()).rejects.toThrow(message);
});

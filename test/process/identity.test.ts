import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { exists, identify, liveness, ownIdentity } from '../../src/process/identity.js';
import { runInjected } from '../support/injected.js';
import { Sandbox } from '../support/sandbox.js';

test('this process is alive, also after a trip through JSON', () => {
  expect(liveness(JSON.parse(JSON.stringify(ownIdentity())))).toBe('alive');
});

test('a process that has the id of an earlier one is not that one', () => {
  expect(liveness({ ...ownIdentity(), started: '1' })).toBe('dead');
});

test('a process is dead as soon as it is killed, even if its parent never waits for it', async () => {
  const { child } = new Sandbox().start('sh', ['-c', 'sleep 600 & echo $!; exec sleep 600']);
  const identity = identify(Number((await once(child.stdout, 'data'))[0]));
  expect(liveness(identity)).toBe('alive');
  process.kill(identity.pid, 'SIGKILL');
  await expect.poll(() => liveness(identity)).toBe('dead');
});

test('a process that has exited is dead', async () => {
  const { child, exit } = new Sandbox().start('true', []);
  const identity = identify(child.pid);
  await exit;
  expect([exists(child.pid), liveness(identity)]).toEqual([false, 'dead']);
});

describe.skipIf(process.platform !== 'linux')('in another realm', () => {
  const [host, boot, namespace] = ownIdentity().realm.split('|');
  test.each([
    ['an earlier boot', [host, 'earlier', namespace], 'dead'],
    ['another host', ['elsewhere', 'other', namespace], 'unknown'],
    ['another container', [host, boot, 'pid:[1]'], 'unknown'],
    ['this host under its former name', ['former', boot, namespace], 'alive'],
  ])('%s', (_, realm, expected) => {
    expect(liveness({ ...ownIdentity(), realm: realm.join('|') })).toBe(expected);
  });
});

test('on a Mac an owner stays local when the host name changes, and one with no boot id goes by the name', async () => {
  const box = new Sandbox();
  const onMac = (host: string, boot: string, use: string) => {
    const inject = `Object.defineProperty(process, 'platform', { value: 'darwin' });
      require('node:os').hostname = () => '${host}';
      require('node:child_process').spawnSync = (program) => ({ stdout: program.endsWith('sysctl') ? '${boot}\\n' : '' });`;
    return runInjected(box, 'src/process/identity.ts', inject, use);
  };
  const owner = await onMac('home', 'A', `return subject.identify(${process.pid})`);
  const owners = JSON.stringify([owner, { ...owner, pid: 2 ** 30 }, { ...owner, realm: 'home||' }]);
  const judge = `return ${owners}.map(subject.liveness)`;
  expect(await onMac('office', 'A', judge)).toEqual(['alive', 'dead', 'unknown']);
  expect(await onMac('home', 'A', judge)).toEqual(['alive', 'dead', 'alive']);
  expect(await onMac('home', 'B', judge)).toEqual(['dead', 'dead', 'alive']);
  expect(await onMac('office', 'B', judge)).toEqual(['unknown', 'unknown', 'unknown']);
});

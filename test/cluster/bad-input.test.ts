import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.js';
import { freePort, NODE_PATH } from '../support/temporal.js';
import { expectError, logged, ran } from '../support/workflows.js';

const FILES = { 'w/START.sh': logged('start', '<result></result>') };

test('without the optional packages, the error says how to install them', async () => {
  const box = new Sandbox(FILES);
  const address = `127.0.0.1:${await freePort()}`;
  for (const command of ['w', 'worker']) {
    expectError(await box.ray([command, '--temporal', address]), /optional package @temporalio\/.*npm install/);
  }
  expect(ran(box)).toEqual([]);
});

test('a server that does not answer is an error for clients and workers', async () => {
  const box = new Sandbox(FILES);
  const env = { NODE_PATH, RAYMOND_TEMPORAL: `127.0.0.1:${await freePort()}` };
  // A reader of a directory that has been used before takes a shorter way.
  box.write({ 'used/cluster/default/id': '0123456789ab' });
  const commands = [['w'], ['worker'], ['--list', '--state-dir', 'used']];
  for (const exit of await Promise.all(commands.map((args) => box.ray(args, { env })))) {
    expectError(exit, /cannot use the Temporal server at 127.* start-dev/);
  }
  expect(ran(box)).toEqual([]);
});

test.each(['http://localhost:7233', 'localhost:99999', 'two words'])('%j is not an address', async (address) => {
  expectError(await new Sandbox().ray(['--list', '--temporal', address]), 'Give HOST:PORT');
});

test('a worker needs an address', async () => {
  expectError(await new Sandbox().ray(['worker']), 'Add --temporal');
});

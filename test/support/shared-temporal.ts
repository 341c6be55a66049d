import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { program } from './programs.js';
import { clusterEnv, freePort, launchServer, launchWorker, type Process } from './temporal.js';

declare module 'vitest' {
  interface ProvidedContext {
    /** Not there if Temporal's CLI is not installed. */
    temporal?: { address: string; stateDir: string };
  }
}

/** The global set-up of one Temporal server and one worker, each started only if a chosen file uses it. */
export default async function setup(project: TestProject) {
  const isChosen = (folder: string) => project.vitest.state.getPaths().some((path) => path.includes(folder));
  const needsWorker = isChosen('/test/behaviour/');
  if (!(needsWorker || isChosen('/test/cluster/')) || !program('temporal')) return;

  const root = realpathSync(mkdtempSync(join(tmpdir(), 'ray-temporal-')));
  const port = await freePort();
  const [address, stateDir] = [`127.0.0.1:${port}`, join(root, 'shared')];
  const processes: Process[] = [];
  const stop = async () => {
    await Promise.all(processes.map((each) => each.stop('SIGKILL')));
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  };
  const start = (each: Process) => {
    processes.push(each);
    return each.ready.catch((error) => stop().then(() => Promise.reject(error)));
  };
  await start(launchServer(root, port));
  // Steps of several tests wait for each other at once, so a slot must always be free.
  const env = { ...clusterEnv(address, stateDir), HOME: join(root, 'worker') };
  if (needsWorker) await start(launchWorker(['--slots', '100'], env));
  project.provide('temporal', { address, stateDir });
  return stop;
}

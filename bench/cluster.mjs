// The cluster, on a development server: how it scales with workers, and a run past Temporal's limits.
// Alone: node bench/cluster.mjs [scaling] [long] [answer]
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** @typedef {{work: string, measured: string, goal: string, met?: boolean}} Row */
/** @typedef {{code: number | null, stdout: string, stderr: string}} Exit */
/** @typedef {{root: string, env: NodeJS.ProcessEnv, children: import('node:child_process').ChildProcess[]}} Rig */

const repository = fileURLToPath(new URL('..', import.meta.url));
const rayBin = join(repository, 'bin', 'ray.cjs');
/** @type {Record<string, (rig: Rig) => Promise<Row[]>>} */
const PARTS = { scaling, long, answer };

/** @param {string[]} [names] @returns {Promise<Row[]>} */
export default async function benchCluster(names = Object.keys(PARTS)) {
  const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Error(`no part named "${unknown}". Choose from ${Object.keys(PARTS).join(', ')}.`);
  if (spawnSync('temporal', ['--version']).error) {
    return [{ work: 'The cluster', measured: 'skipped: temporal is not installed', goal: '' }];
  }
  const rows = [];
  for (const [name, part] of Object.entries(PARTS)) if (names.includes(name)) rows.push(...(await onServer(part)));
  return rows;
}

/** With 4 slots and steps that wait 5 s, one worker can reach 0.8 steps a second. @param {Rig} rig @returns {Promise<Row[]>} */
async function scaling(rig) {
  writeWorkflow(rig, {
    'START.sh': 'for n in $(seq 64); do echo "<fork>WAIT</fork>"; done; echo "<join>END</join>"',
    'WAIT.sh': 'sleep 5; echo "<result></result>"',
    'END.sh': 'echo "<result>done</result>"',
  });
  const rows = [];
  let workers = 0;
  let base = 0;
  for (const wanted of [1, 2, 4]) {
    while (workers < wanted) await addWorker(rig, `worker${++workers}`, 4);
    const { steps, seconds } = await timedRun(rig, `on-${wanted}`);
    const rate = steps / seconds;
    base ||= rate;
    rows.push({
      work: `Steps that wait 5 s, on ${wanted} worker${wanted > 1 ? 's' : ''} of 4 slots`,
      measured: `${rate.toFixed(2)} steps/s, ${(rate / base).toFixed(2)} times one worker`,
      ...(wanted === 4 ? { goal: 'at least 3.2 times', met: rate / base >= 3.2 } : { goal: '' }),
    });
  }
  return rows;
}

/** @param {Rig} rig @returns {Promise<Row[]>} */
async function long(rig) {
  writeWorkflow(rig, {
    'START.sh': 'for n in $(seq 20); do echo \'<fork input="1000">LOOP</fork>\'; done; echo "<join>END</join>"',
    'LOOP.sh': `n=$((RAYMOND_INPUT - 1))
if [ $n -gt 0 ]; then echo "<goto input=\\"$n\\">LOOP</goto>"; else echo "<result></result>"; fi`,
    'END.sh': 'echo "<result>done</result>"',
  });
  await addWorker(rig, 'worker', 32);
  const { steps, seconds } = await timedRun(rig, 'long');
  const measured = `${steps} steps in ${seconds.toFixed(0)} s, ${(steps / seconds).toFixed(0)} steps/s`;
  return [
    { work: 'A run of 20,000 steps by 20 agents, on a cluster', measured, goal: 'completes', met: steps >= 20_000 },
  ];
}

/** @param {Rig} rig @returns {Promise<Row[]>} */
async function answer(rig) {
  writeWorkflow(rig, {
    'START.sh': 'echo \'<ask next="END">Go?</ask>\'',
    'END.sh': 'printf "<result>"; cat "$RAYMOND_INPUT_FILE"; printf "</result>"',
  });
  await addWorker(rig, 'worker', 4);
  const text = '0123456789'.repeat(1_000_000);
  writeFileSync(join(rig.root, 'answer.txt'), text);
  await ray(rig, ['w', '--on-ask=pause', '--workflow-id', 'large']);
  const started = performance.now();
  const exit = await ray(rig, ['--resume', 'large', '--input-file', 'answer.txt']);
  if (exit.stdout !== `${text}\n`) throw new Error(`The answer did not come back whole.\n${exit.stderr}`);
  const measured = `${((performance.now() - started) / 1000).toFixed(1)} s`;
  return [
    { work: 'A 10 MB answer, returned as the result, on a cluster', measured, goal: 'completes', met: exit.code === 0 },
  ];
}

/** The time is the run's own, without the client's start. @param {Rig} rig @param {string} id @returns {Promise<{steps: number, seconds: number}>} */
async function timedRun(rig, id) {
  const events = join(rig.root, `${id}.jsonl`);
  const exit = await ray(rig, ['w', '--quiet', '--workflow-id', id, '--events', events]);
  if (exit.stdout !== 'done\n') throw new Error(`The run did not complete.\n${exit.stderr}`);
  const entries = readFileSync(events, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const steps = entries.filter(({ type }) => type === 'step_finished').length;
  return { steps, seconds: (entries.at(-1).at - entries[0].at) / 1000 };
}

/** @param {(rig: Rig) => Promise<Row[]>} part @returns {Promise<Row[]>} */
async function onServer(part) {
  const root = mkdtempSync(join(tmpdir(), 'ray-bench-'));
  const port = await freePort();
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    NODE_PATH: join(repository, 'test', 'node_modules'),
    RAYMOND_TEMPORAL: `127.0.0.1:${port}`,
    RAYMOND_STATE_DIR: join(root, 'shared'),
  };
  /** @type {Rig} */
  const rig = { root, env, children: [] };
  try {
    const args = ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', port];
    await launch(rig, ['temporal', ...args], env, /Server: +\S+:\d+/);
    return await part(rig);
  } finally {
    const alive = rig.children.filter((child) => child.exitCode === null && child.kill('SIGKILL'));
    await Promise.all(alive.map((child) => once(child, 'exit')));
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** @param {Rig} rig @param {string} name @param {number} slots @returns {Promise<void>} */
function addWorker(rig, name, slots) {
  const command = [process.execPath, rayBin, 'worker', '--slots', String(slots)];
  return launch(rig, command, { ...rig.env, HOME: join(rig.root, name) }, /is ready/);
}

/** @param {Rig} rig @param {string[]} command @param {NodeJS.ProcessEnv} env @param {RegExp} ready @returns {Promise<void>} */
function launch(rig, [program = '', ...args], env, ready) {
  const child = spawn(program, args, { cwd: rig.root, env, stdio: ['ignore', 'pipe', 'pipe'] });
  rig.children.push(child);
  let output = '';
  return new Promise((resolve, reject) => {
    child.on('exit', () => reject(new Error(`${program} has exited.\n${output}`)));
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => {
        output = output.slice(-4000) + text;
        if (ready.test(output)) resolve();
      });
    }
  });
}

/** @param {Rig} rig @param {string[]} args @returns {Promise<Exit>} */
async function ray({ root, env }, args) {
  const child = spawn(process.execPath, [rayBin, ...args], { cwd: root, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const exit = { stdout: '', stderr: '' };
  child.stdout.on('data', (text) => (exit.stdout += text));
  child.stderr.on('data', (text) => (exit.stderr += text));
  const [code] = await once(child, 'close');
  return { code, ...exit };
}

/** @param {Rig} rig @param {Record<string, string>} states @returns {void} */
function writeWorkflow({ root }, states) {
  mkdirSync(join(root, 'w'));
  for (const [name, text] of Object.entries(states)) writeFileSync(join(root, 'w', name), `${text}\n`);
}

/** @returns {Promise<string>} */
async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  await once(server.close(), 'close');
  return String(port);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  benchCluster(process.argv.length > 2 ? process.argv.slice(2) : undefined).then(console.table);
}

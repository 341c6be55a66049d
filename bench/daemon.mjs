// The daemon at scale: 1,000 workflows, and 10,000 paused runs. Run it alone with: node bench/daemon.mjs
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { crc32 } from 'node:zlib';

/** @typedef {{ work: string, measured: string, goal: string, met: boolean }} Row */

const RAY = fileURLToPath(new URL('../bin/ray.cjs', import.meta.url));
const PACKAGES = 1000;
const ROUNDS = 5;
const RUNS = 10_000;
const CHUNK = 65_536;
const IDLE_S = 5;
/** What the request that reads the CPU time may cost. */
const IDLE_SLACK_MS = 25;

/** @returns {Promise<Row[]>} */
export default async function benchDaemon() {
  const folder = mkdtempSync(join(tmpdir(), 'ray-bench-'));
  try {
    return [...(await discovery(folder)), ...(await largeBodies(folder)), ...(await pausedRuns(folder))];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** @param {string} folder @returns {Promise<Row[]>} */
async function discovery(folder) {
  for (let index = 0; index < PACKAGES; index++) writePackage(join(folder, 'root', `package-${index}`));
  mkdirSync(join(folder, 'empty'));
  /** @type {Record<'empty' | 'full' | 'rescan', number[]>} */
  const times = { empty: [], full: [], rescan: [] };
  for (let round = 0; round <= ROUNDS; round++) {
    await withDaemon(folder, ['--root', 'empty'], async (_, startMs) => void times.empty.push(startMs));
    await withDaemon(folder, ['--root', 'root'], async (url, startMs) => {
      times.full.push(startMs);
      await expectCount(`${url}/workflows`, PACKAGES);
      times.rescan.push(await timed(() => expectCount(`${url}/workflows/rescan`, PACKAGES, 'POST')));
    });
  }
  const [empty = 0, full = 0, rescan = 0] = Object.values(times).map(medianAfterWarmUp);
  const measured = `${ms(full - empty)} of a start that takes ${ms(full)}`;
  return [
    { work: 'Discover 1,000 packages in a new daemon', measured, goal: 'under 1 s', met: full - empty < 1000 },
    { work: 'Scan 1,000 packages again', measured: ms(rescan), goal: 'under 1 s', met: rescan < 1000 },
  ];
}

/** @param {string} folder @returns {Promise<Row[]>} */
async function largeBodies(folder) {
  const bodies = {
    '60 MB of text': `{"input":"${'x'.repeat(60e6)}"}`,
    '60 MB of escapes': `{"input":"${'\\u044f'.repeat(10e6)}"}`,
    '15 MB of tiny values': `[${'{},'.repeat(5e6)}0]`,
    '15 MB of nesting': '['.repeat(15e6),
    '16 MiB of text': `{"input":"${'x'.repeat(2 ** 24)}"}`,
    '16 MiB of text in 48 MiB of escapes': `{"input":"${'\\u044f'.repeat(2 ** 23)}"}`,
  };
  /** @type {Row[]} */
  const rows = [];
  for (const [name, text] of Object.entries(bodies)) {
    const bytes = Buffer.from(text);
    const chunks = Array.from({ length: Math.ceil(bytes.length / CHUNK) }, (_, at) =>
      bytes.subarray(at * CHUNK, (at + 1) * CHUNK),
    );
    await withDaemon(folder, [], async (url) => {
      const post = () => fetch(`${url}/runs`, { method: 'POST', body: Readable.from(chunks), duplex: 'half' });
      let [busy, memory, slowest] = [true, 0, 0];
      const posts = Promise.all(Array.from({ length: 8 }, post)).finally(() => {
        busy = false;
      });
      while (busy) {
        const from = performance.now();
        memory = Math.max(memory, await metric(url, 'process_resident_memory_bytes'));
        slowest = Math.max(slowest, performance.now() - from);
        await sleep(10);
      }
      await posts;
      rows.push({
        work: `Eight bodies at once, each ${name}: memory, slowest other request`,
        measured: `${Math.round(memory / 1e6)} MB, ${ms(slowest)}`,
        goal: 'under 300 MB and 1 s',
        met: memory < 300e6 && slowest < 1000,
      });
    });
  }
  return rows;
}

/** @param {number[]} times @returns {number} */
function medianAfterWarmUp([, ...times]) {
  return times.sort((a, b) => a - b)[times.length >> 1] ?? Number.NaN;
}

/** @param {string} folder @returns {Promise<Row[]>} */
async function pausedRuns(folder) {
  writePausedRuns(folder);
  /** @type {Row[]} */
  const rows = [];
  await withDaemon(folder, [], async (url, startMs) => {
    if ((await metric(url, 'ray_open_asks')) !== RUNS) throw new Error('the daemon does not have every paused run');
    const start = await withCpu(url, startMs);
    let memory = await metric(url, 'process_resident_memory_bytes');
    /** @type {number[]} */
    const times = [];
    for (let cursor = /** @type {string | null} */ (''); cursor !== null; ) {
      const from = performance.now();
      cursor = (await expectCount(`${url}/asks?limit=50&cursor=${cursor}`, 50)).get('X-Next-Cursor');
      times.push(performance.now() - from);
      if (times.length % 10 === 0) memory = Math.max(memory, await metric(url, 'process_resident_memory_bytes'));
    }
    times.sort((a, b) => a - b);
    const [median = 0, slow = 0] = [0.5, 0.95].map((share) => times[Math.floor(times.length * share)]);
    // The garbage collector goes on for a while after the last request.
    const spells = [];
    for (let round = 0; round <= ROUNDS; round++) {
      const before = await metric(url, 'ray_cpu_seconds');
      await sleep(IDLE_S * 1000);
      spells.push((await metric(url, 'ray_cpu_seconds')) - before);
    }
    const idle = medianAfterWarmUp(spells);
    rows.push(
      { work: 'Start the daemon with 10,000 paused runs', measured: start, goal: 'under 3 s', met: startMs < 3000 },
      {
        work: 'Its memory, paging through them all',
        measured: `${Math.round(memory / 1e6)} MB`,
        goal: 'under 250 MB',
        met: memory < 250e6,
      },
      {
        work: 'A page of 50 asks: median, 95th percentile',
        measured: `${ms(median)}, ${ms(slow)}`,
        goal: 'under 50 ms',
        met: slow < 50,
      },
      {
        work: `CPU in ${IDLE_S} idle seconds, with the request that reads it`,
        measured: ms(idle * 1000),
        goal: `none: under ${IDLE_SLACK_MS} ms for the request`,
        met: idle * 1000 < IDLE_SLACK_MS,
      },
    );
  });
  return rows;
}

/** @param {string} folder @returns {void} */
function writePackage(folder) {
  const prose = 'Look into {{input}}, and write down what you find.\n'.repeat(10);
  writeFiles(folder, {
    // No two are the same, so that no cache by content can help.
    'workflow.yaml': `name: ${basename(folder)}\ndescription: Asks for approval.\ninput:\n  mode: optional\ndefault_budget: 5.0\n`,
    '1_START.md': `---\nallowed_transitions:\n  - { tag: goto, target: 2_REVIEW.md }\n---\n${prose}`,
    '2_REVIEW.md': `---\nallowed_transitions:\n  - { tag: ask, next: 3_REPORT.md }\n---\n${prose}${folder}\n`,
    '3_REPORT.md': `---\nallowed_transitions:\n  - { tag: result }\n---\n${prose}`,
  });
}

/** One real run, and copies of its journal under other ids. @param {string} folder @returns {void} */
function writePausedRuns(folder) {
  writeFiles(join(folder, 'asking'), {
    '1_ASK.mjs': `console.log('<ask timeout="30d">${'May this release go out? '.repeat(20)}</ask>');`,
    '2_END.mjs': "console.log('<result>done</result>');",
  });
  const args = [RAY, 'asking', '--on-ask=pause', '--workflow-id', 'paused-first'];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: folder, env: environment(folder) });
  if (status !== 2) throw new Error(`the run did not pause: ${stderr}`);
  const runs = join(folder, 'home', 'state', 'runs');
  const journal = readFileSync(join(runs, 'paused-first', 'journal.jsonl'), 'utf8');
  for (let index = 1; index < RUNS; index++) {
    const id = `paused-${index}`;
    const copy = journal.replaceAll('paused-first', id).replace('"origin":"cli"', '"origin":"daemon"');
    const sealed = copy.replace(/^(.*),"sum":"\w{8}"}$/gm, (_, head) => {
      return `${head},"sum":"${crc32(head).toString(16).padStart(8, '0')}"}`;
    });
    writeFiles(join(runs, id), { 'journal.jsonl': sealed });
  }
}

/**
 * @param {string} folder @param {string[]} args @param {(url: string, startMs: number) => Promise<void>} use
 * @returns {Promise<void>}
 */
async function withDaemon(folder, args, use) {
  const from = performance.now();
  const options = { cwd: folder, env: environment(folder) };
  const child = spawn(process.execPath, [RAY, 'serve', '--port', '0', ...args], options);
  const closed = once(child, 'close');
  try {
    let log = '';
    const url = await new Promise((resolve, reject) => {
      child.stderr.on('data', (text) => {
        log += text;
        const address = /listening on (\S+)\n/.exec(log)?.[1];
        if (address) resolve(address);
      });
      closed.then(() => reject(new Error(`ray serve ended: ${log}`)));
    });
    await use(url, performance.now() - from);
  } finally {
    child.kill();
    await closed;
  }
}

/** @param {string} folder @returns {NodeJS.ProcessEnv} */
function environment(folder) {
  return { PATH: dirname(process.execPath), RAYMOND_HOME: join(folder, 'home') };
}

/** @param {string} folder @param {Record<string, string>} files @returns {void} */
function writeFiles(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
}

/** @param {string} url @param {number} count @param {string} [method] @returns {Promise<Headers>} */
async function expectCount(url, count, method) {
  const response = await fetch(url, { method });
  const { length } = /** @type {unknown[]} */ (await response.json());
  if (length !== count) throw new Error(`${url} gave ${length} items, not ${count}`);
  return response.headers;
}

/** @param {string} url @param {string} name @returns {Promise<number>} */
async function metric(url, name) {
  const text = await (await fetch(`${url}/metrics`)).text();
  return Number(new RegExp(`^${name} (.+)$`, 'm').exec(text)?.[1]);
}

/** On a busy machine the CPU time says more. @param {string} url @param {number} time @returns {Promise<string>} */
async function withCpu(url, time) {
  return `${ms(time)} (CPU, all threads: ${ms((await metric(url, 'ray_cpu_seconds')) * 1000)})`;
}

/** @param {() => Promise<unknown>} work @returns {Promise<number>} */
async function timed(work) {
  const from = performance.now();
  await work();
  return performance.now() - from;
}

/** @param {number} time @returns {string} */
function ms(time) {
  return `${Math.round(time)} ms`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) benchDaemon().then(console.table);

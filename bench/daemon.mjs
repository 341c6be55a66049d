// The daemon at scale: 1,000 workflows, 10,000 paused runs and 10,000 timers. Run it alone with: node bench/daemon.mjs
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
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
/** The timers come due evenly over this time, after a lead in which the runs are written and the daemon is idle. */
const SPREAD_S = 300;
const LEAD_S = 60;
/** What the request that reads the CPU time may cost. */
const IDLE_SLACK_MS = 25;

/** @returns {Promise<Row[]>} */
export default async function benchDaemon() {
  const folder = mkdtempSync(join(tmpdir(), 'ray-bench-'));
  try {
    /** @type {Row[]} */
    const rows = [];
    for (const part of [discovery, largeBodies, pausedRuns, timers]) {
      mkdirSync(join(folder, part.name));
      rows.push(...(await part(join(folder, part.name))));
    }
    return rows;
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
      await idleRow('Its CPU', () => metric(url, 'ray_cpu_seconds')),
    );
  });
  return rows;
}

/** Each run is a terminal's, and runs a script when its wait ends. @param {string} folder @returns {Promise<Row[]>} */
async function timers(folder) {
  const runs = join(folder, 'home', 'state', 'runs');
  const journalOf = (/** @type {string} */ id) => readFileSync(join(runs, id, 'journal.jsonl'), 'utf8');
  const rows = [await blockingWait(folder)];
  const journal = journalOf('timer-first');
  const { at, waiting } = entryIn(journal, 'step_waiting');
  const first = Date.now() + LEAD_S * 1000;
  const dueTimes = Array.from({ length: RUNS }, (_, index) => first + Math.round((index * SPREAD_S * 1000) / RUNS));
  for (const [index, due] of dueTimes.entries()) {
    const copy = journal.replaceAll('timer-first', `timer-${index}`).replace(`"ms":${waiting.ms}`, `"ms":${due - at}`);
    writeFiles(join(runs, `timer-${index}`), { 'journal.jsonl': seal(copy) });
  }
  await withDaemon(folder, [], async (url) => {
    rows.push(await idleRow('CPU of a daemon with 10,000 timers', () => metric(url, 'ray_cpu_seconds')));
    await sleep(first + SPREAD_S * 1000 - Date.now());
    const completed = async () => (await fetch(`${url}/runs?status=completed&limit=1`)).headers.get('X-Total-Count');
    for (let waited = 0; Number(await completed()) < RUNS; waited++) {
      if (waited > 5 * SPREAD_S) throw new Error('the daemon did not complete every run that had a timer');
      await sleep(1000);
    }
  });
  const delays = dueTimes.map((due, index) => entryIn(journalOf(`timer-${index}`), 'wait_ended').at - due);
  delays.sort((a, b) => a - b);
  const [least = 0, median = 0, most = 0] = [0, RUNS / 2, RUNS - 1].map((place) => delays[place]);
  const work = `10,000 timers due evenly over ${SPREAD_S} s, each before a script: median and longest delay`;
  return [...rows, { work, measured: `${ms(median)}, ${ms(most)}`, goal: 'under 2 s', met: least >= 0 && most < 2000 }];
}

/** Leaves the run `timer-first`, which waits. @param {string} folder @returns {Promise<Row>} */
async function blockingWait(folder) {
  writeFiles(folder, { 'cpu.cjs': "process.on('message', () => process.send(process.cpuUsage())).channel.unref();" });
  writeFiles(join(folder, 'waiting'), { '1_WAIT.sh': '# ray: wait: 30d\necho done' });
  const args = ['--require', './cpu.cjs', RAY, 'waiting', '--workflow-id', 'timer-first'];
  const child = spawn(process.execPath, args, {
    cwd: folder,
    env: environment(folder),
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const closed = once(child, 'close');
  try {
    return await idleRow('CPU of a ray process that waits for a timer', async () => {
      child.send('');
      const [{ user, system }] = await once(child, 'message');
      return (user + system) / 1e6;
    });
  } finally {
    child.kill();
    await closed;
  }
}

/** @param {string} whose @param {() => Promise<number>} cpuSeconds @returns {Promise<Row>} */
async function idleRow(whose, cpuSeconds) {
  // The garbage collector goes on for a while after the last work.
  const spells = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const before = await cpuSeconds();
    await sleep(IDLE_S * 1000);
    spells.push(((await cpuSeconds()) - before) * 1000);
  }
  const idle = medianAfterWarmUp(spells);
  return {
    work: `${whose} in ${IDLE_S} idle seconds, with the request that reads it`,
    measured: ms(idle),
    goal: `none: under ${IDLE_SLACK_MS} ms for the request`,
    met: idle < IDLE_SLACK_MS,
  };
}

/** @param {string} journal @param {string} type @returns {{ at: number, waiting: { ms: number } }} */
function entryIn(journal, type) {
  const line = journal.split('\n').find((each) => each.includes(`"type":"${type}"`));
  if (!line) throw new Error(`no ${type} in this journal: ${journal}`);
  return JSON.parse(line);
}

/** Gives each line of an edited journal its checksum. @param {string} journal @returns {string} */
function seal(journal) {
  return journal.replace(/^(.*),"sum":"\w{8}"}$/gm, (_, head) => {
    return `${head},"sum":"${crc32(head).toString(16).padStart(8, '0')}"}`;
  });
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
    writeFiles(join(runs, id), { 'journal.jsonl': seal(copy) });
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
  return { PATH: process.env.PATH, RAYMOND_HOME: join(folder, 'home') };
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

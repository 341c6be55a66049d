// What a worktree and a checkpoint add to a step, beside what git itself takes, in a repository of 20,000 files.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RAY, Scratch } from './harness/scratch.mjs';

/** @import { Row } from './harness/report.mjs' */

const FILES = 20_000;
const ROUNDS = 5;
const EDITS = 12;
const NOW = `"${process.execPath}" -p 'Date.now()'`;

/** @returns {Promise<Row[]>} */
export default async function benchWorkspace() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'ray-bench-')));
  try {
    const box = new Scratch(root, {
      ...Object.fromEntries(Array.from({ length: FILES }, (_, n) => [`d${n % 200}/f${n}.txt`, `${n}\n`.repeat(200)])),
      '../w/1_FIRST.sh': `${NOW}; sleep 1.1`,
      '../w/2_EDIT.sh': `# ray: {next: 2_EDIT, max_visits: ${EDITS}, on_limit: 3_END}\necho "$RAYMOND_STEP_ID" >> d0/f0.txt`,
      '../w/3_END.sh': 'echo "<result>done</result>"',
    });
    /** @param {string[]} args @returns {number} */
    const git = (...args) => {
      const started = performance.now();
      execFileSync('git', args, { cwd: box.project, env: box.env, stdio: 'ignore' });
      return performance.now() - started;
    };
    git('init');
    git('add', '--all');
    git('-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', 'commit', '-m', 'Files');
    git('gc');
    /** @type {Record<'status' | 'add' | 'checkpoint' | 'worktree', number[]>} */
    const times = { status: [], add: [], checkpoint: [], worktree: [] };
    for (let round = 0; round < ROUNDS; round++) {
      const [own, plain] = [
        await timeSteps(box, `own${round}`, ['--worktree']),
        await timeSteps(box, `plain${round}`, []),
      ];
      times.worktree.push(own.first - plain.first);
      times.checkpoint.push(own.edit - plain.edit);
      times.add.push(git('worktree', 'add', '--detach', join(root, `worktree${round}`)));
      await sleep(1100);
      times.status.push(median(Array.from({ length: EDITS }, () => git('status'))));
    }
    return [
      row('A checkpoint after a one-file edit, among 20,000 files', times.checkpoint, times.status, 'git status', 2),
      row('A new worktree of 20,000 files', times.worktree, times.add, 'git worktree add', 1.3),
    ];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

/** How long the first script took to begin, and a typical edit to be recorded.
 * @param {Scratch} box @param {string} id @param {string[]} flags @returns {Promise<{ first: number, edit: number }>} */
async function timeSteps(box, id, flags) {
  await box.run([...RAY, '../w', '--workflow-id', id, ...flags]);
  /** @type {{ type: string, at: string, state: string, output: string, duration_ms: number, checkpoint?: string }[]} */
  const history = JSON.parse((await box.run([...RAY, 'history', id, '--json'])).stdout);
  const [first, ...rest] = history.filter(({ type }) => type === 'step');
  const edits = rest.slice(0, EDITS);
  if (!first || edits.some(({ checkpoint }) => (checkpoint !== undefined) !== flags.length > 0)) {
    throw new Error(`run ${id} does not have a checkpoint for exactly its edits in a worktree.`);
  }
  return { first: Number(first.output) - Date.parse(first.at), edit: median(edits.map((step) => step.duration_ms)) };
}

/** @param {string} work @param {number[]} own @param {number[]} floor @param {string} name @param {number} limit @returns {Row} */
function row(work, own, floor, name, limit) {
  const ratio = median(own) / median(floor);
  const measured = `${Math.round(median(own))} ms, ${ratio.toFixed(2)} times \`${name}\` (${Math.round(median(floor))} ms)`;
  return { work, measured, goal: `at most ${limit} times`, met: ratio <= limit };
}

/** @param {number[]} values @returns {number} */
function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}

// `npm start`: takes the release-approval example through the run/resume loop on this repository, showing each call.
import { spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const windows = process.platform === 'win32';
const MEANINGS = ['completed', 'failed', 'asking'];
const CLEARED = Object.fromEntries(
  ['WORKFLOW', 'RUN_ID', 'ASK_ID', 'BUDGET', 'VARS', 'COMMENT', 'DETACH'].map((name) => [name, undefined]),
);

let outcome = call('run', { INPUT: 'v0.1.0' });
while (outcome.status === 2) {
  const { run_id, asking } = JSON.parse(outcome.stdout);
  console.log(`The run is saved, and no process is waiting. It asks:\n\n${asking.prompt}\n`);
  outcome = call('resume', { RUN_ID: run_id, ASK_ID: asking.ask_id, INPUT: await answerFrom(asking.options) });
}
process.exitCode = outcome.status ?? 1;

/**
 * @param {string} verb
 * @param {Record<string, string>} variables
 * @returns {{status: number | null, stdout: string}}
 */
function call(verb, variables) {
  const script = windows ? '.\\run.bat' : './run.sh';
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  console.log(`\n$ ${assignments.join(' ')} ${script} ${verb}`);
  const { status, stdout, error } = spawnSync(
    windows ? 'cmd' : 'bash',
    [...(windows ? ['/d', '/c'] : []), script, verb],
    {
      cwd: root,
      env: { ...process.env, ...CLEARED, ...variables },
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  if (status === null) console.error(`${script} did not finish: ${error?.message ?? 'it was ended by a signal'}.`);
  else console.log(`${stdout}exit code ${status} (${MEANINGS[status] ?? 'failed'})\n`);
  return { status, stdout };
}

/** @param {string[]} options @returns {Promise<string>} */
async function answerFrom(options) {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    console.log('There is no terminal to ask on, so the answer is "approve".');
    return 'approve';
  }
  const lines = createInterface({ input: process.stdin, output: process.stdout, prompt: `${options.join(' or ')}? ` });
  lines.prompt();
  const line = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!line.done) return line.value;
  console.log('\nNo answer was given. The run is kept, and "node bin/ray.cjs asks" lists its question.');
  return process.exit(1);
}

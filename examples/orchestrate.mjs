#!/usr/bin/env node
// Drives any package to its result. Questions go to stderr, and each line of stdin is one answer.
// If the answers run out, the open question goes to stdout and the exit code is 2, as with run.sh itself.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';

const windows = process.platform === 'win32';
const [folder, input, ...extra] = process.argv.slice(2);
if (folder === undefined || extra.length > 0) fail('usage: orchestrate.mjs PACKAGE [INPUT]');
const script = resolve(folder, windows ? 'run.bat' : 'run.sh');
if (!existsSync(script)) fail(`orchestrate.mjs: there is no ${script}. Name a package's folder.`);

const lines = createInterface({ input: process.stdin, crlfDelay: Infinity });
const answers = lines[Symbol.asyncIterator]();

let outcome = call('run', { INPUT: input });
while (outcome.status === 2) {
  const { run_id, asking } = JSON.parse(outcome.stdout);
  console.error(`\n${asking.prompt}`);
  if (asking.options) console.error(`Options: ${asking.options.join(', ')}`);
  if (process.stdin.isTTY) process.stderr.write('> ');
  const answer = await answers.next();
  if (answer.done) break;
  // With the ask's id, an answer can never reach another question.
  outcome = call('resume', { RUN_ID: run_id, ASK_ID: asking.ask_id, INPUT: answer.value });
}
lines.close();
process.stdout.write(outcome.stdout);
process.exitCode = outcome.status ?? 1;

function call(verb, variables) {
  const env = {
    ...process.env,
    RUN_ID: undefined,
    ASK_ID: undefined,
    COMMENT: undefined,
    DETACH: undefined,
    ...variables,
  };
  const options = { env, encoding: 'utf8', maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'inherit'] };
  // Only cmd can start a batch file.
  const outcome = windows
    ? spawnSync(`"${script}" ${verb}`, { ...options, shell: true })
    : spawnSync('bash', [script, verb], options);
  if (outcome.error) fail(`orchestrate.mjs: cannot start ${script}: ${outcome.error.message}`);
  return outcome;
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NODE } from './scratch.mjs';
import { REPOSITORY } from './setup.mjs';

const PEERS = join(REPOSITORY, 'bench', 'peers');

export const LANGGRAPH = [NODE, join(PEERS, 'langgraph.mjs')];
export const LOBSTER = [NODE, join(PEERS, 'node_modules', '@clawdbot', 'lobster', 'bin', 'lobster.js')];
export const LOBSTER_RUN = [...LOBSTER, 'run', '--mode', 'tool', '--file', 'workflow.lobster'];

/** @returns {void} */
export function installPeers() {
  const stamp = join(PEERS, 'node_modules', '.stamp');
  // SQLite's addon fits one version of Node.
  const fingerprint = process.versions.modules + readFileSync(join(PEERS, 'package-lock.json'), 'utf8');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === fingerprint) return;
  console.error('Installing LangGraph and Lobster. Compiling SQLite may take some minutes; --no-peers skips this.');
  execFileSync('npm', ['ci', '--ignore-scripts=false', '--loglevel=error'], { cwd: PEERS, stdio: ['ignore', 2, 2] });
  writeFileSync(stamp, fingerprint);
}

/** Lobster parses a `.lobster` file as YAML, of which JSON is a subset. @param {object[]} steps @returns {Record<string, string>} */
export function lobsterWorkflow(steps) {
  return { 'workflow.lobster': JSON.stringify({ name: 'bench', steps }, null, 2) };
}

/** `exec` spares Lobster a second process, beside the shell that it starts. @param {string} id @param {string} file @param {string} input @returns {object} */
export function lobsterScript(id, file, input = '') {
  return { id, run: `exec bash --norc ${file}`, env: { RAYMOND_INPUT: input, RAYMOND_INPUT_FILE: '-' } };
}

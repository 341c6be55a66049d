import { readFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { decodeSource } from '../../base/decode.js';
import { MAX_TEXT_BYTES } from '../../base/limits.js';
import type { Ending, Launch, Supervisor } from '../../process/supervisor.js';
import { describeEnding } from '../../process/supervisor.js';
import { MAX_TIMER_MS } from '../../process/watch.js';
import { needsCleanCopy, withOriginalPath, writeCleanCopy } from '../../workflow/scope/script-file.js';
import type { SkillScript } from './script.js';

export interface ScriptOptions extends Pick<Launch, 'cwd' | 'env' | 'signal'> {
  supervisor: Supervisor;
  /** For the whole run of the script. 0 for none. */
  timeoutS: number;
  scratch(): string;
}

export interface ScriptResult {
  stdout: string;
  stderrTail: string;
  /** What went wrong, to follow the script's name. */
  problem?: string;
}

export async function runSkillScript(
  script: SkillScript,
  args: string[],
  options: ScriptOptions,
): Promise<ScriptResult> {
  const { supervisor, cwd, env, timeoutS } = options;
  const interpreter = interpreterFor(script.path, options);
  const stop = new AbortController();
  const late = `was ended after ${timeoutS} s. Raise the run's timeout (0 for none).`;
  const timer = timeoutS > 0 ? setTimeout(() => stop.abort(late), Math.min(timeoutS * 1000, MAX_TIMER_MS)) : undefined;
  let stdout = '';
  let bytes = 0;
  const ending = await supervisor.run({
    command: interpreter.command,
    args: [...interpreter.args, ...args],
    cwd,
    env: { ...env, RAYMOND_SKILL_DIR: script.skill.folder },
    idleMs: 0,
    signal: AbortSignal.any([options.signal, stop.signal]),
    onStdout(text: string): void {
      bytes += Buffer.byteLength(text);
      if (bytes > MAX_TEXT_BYTES) stop.abort('was ended, as its output passed the limit of 16 MiB.');
      else stdout += text;
    },
  });
  clearTimeout(timer);
  const problem = stop.signal.aborted
    ? String(stop.signal.reason)
    : problemOf(ending, interpreter.command === script.path);
  return { stdout, stderrTail: ending.stderrTail.trimEnd(), problem };
}

function interpreterFor(path: string, { scratch }: ScriptOptions): Pick<Launch, 'command' | 'args'> {
  const extension = extname(path).toLowerCase();
  if (extension === '.ts') return { command: process.execPath, args: [...typeScriptFlags(), path] };
  if (['.js', '.mjs', '.cjs'].includes(extension)) return { command: process.execPath, args: [path] };
  if (extension !== '.sh') return { command: path, args: [] };
  const [name, bytes] = [basename(path), readFileSync(path)];
  const file = needsCleanCopy(name, bytes)
    ? writeCleanCopy(scratch(), name, withOriginalPath(path, decodeSource(bytes)))
    : path;
  return { command: 'bash', args: ['--norc', file] };
}

/** Node runs TypeScript by itself from 22.18 on. */
function typeScriptFlags(): string[] {
  if ('typescript' in process.features && process.features.typescript) return [];
  const hooks = JSON.stringify(pathToFileURL(join(import.meta.dirname, 'typescript-hooks.js')).href);
  return ['--import', `data:text/javascript,${encodeURIComponent(`(await import('node:module')).register(${hooks})`)}`];
}

function problemOf(ending: Ending, runsDirectly: boolean): string | undefined {
  if (ending.how === 'exited' && ending.code === 0) return undefined;
  const notExecutable = ending.how === 'not-started' && ['ENOENT', 'EACCES', 'ENOEXEC'].includes(ending.code);
  const advice = runsDirectly && notExecutable ? ' It needs its run bit, and a #! line that names a program.' : '';
  return `${describeEnding(ending, 'was interrupted')}.${advice}`;
}

import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { type Exit, type Options, rayBin, type Sandbox } from '../support/sandbox.js';

export function putRayOnPath(box: Sandbox) {
  const bin = join(box.root, 'bin');
  mkdirSync(bin);
  symlinkSync(rayBin, join(bin, 'ray'));
  box.env.PATH = `${bin}:${box.env.PATH}`;
}

export const bash = (box: Sandbox, args: string[], options?: Options) => box.start('bash', args, options).exit;

/** The stdout of a command that must succeed. */
export async function succeed(running: Promise<Exit>) {
  const { code, stdout, stderr } = await running;
  expect(code, stdout + stderr).toBe(0);
  return stdout.trim();
}

/** The variables with which `run.sh resume` answers an exit 2. */
export function answering(paused: Exit, answer: string) {
  expect(paused.code, paused.stderr).toBe(2);
  return { env: { RUN_ID: paused.json.run_id, ASK_ID: paused.json.asking.ask_id, INPUT: answer } };
}

export function blocksOf(markdown: string) {
  return [...markdown.matchAll(/^```(\w+)\n(.*?)^```$/gms)].map(([, language, text]) => ({ language, text }));
}

import { resolve } from 'node:path';
import type { Command } from 'commander';
import { RayError } from '../../base/error.js';
import { isDirectory } from '../../base/files.js';
import { loadConfig } from '../../runner/config/config.js';
import type { Ray } from '../../runner/ray.js';
import { type StoreFlags, withRay, withStoreFlags } from '../open.js';
import { warn } from '../output.js';
import { catchSignals } from '../signals.js';

interface Flags extends StoreFlags {
  root?: string[];
  workdir?: string;
  modelAnswers: boolean;
}

const HELP: string = `
It speaks MCP on stdin and stdout, so a client starts it. "ray serve" offers the same tools at /mcp.

Example:
  claude mcp add ray -- ray mcp --root ~/workflows --no-model-answers`;

export function define(command: Command): void {
  withStoreFlags(command)
    .option('--root <dir...>', "folders of workflows (default: the config's serve.root, else this folder)")
    .option('--workdir <dir>', 'where steps run, unless a manifest says (default: this folder)')
    .option('--no-model-answers', 'offer no tool for answering, so that only a person can')
    .addHelpText('after', HELP)
    .action((flags: Flags) => withRay(flags, (ray) => serve(ray, flags)));
}

async function serve(ray: Ray, flags: Flags): Promise<void> {
  const { config, warnings } = await loadConfig(process.cwd(), ray.places);
  for (const warning of warnings) warn(warning);
  const mcp = flags.modelAnswers ? config.mcp : { ...config.mcp, model_answers: false };
  const roots = flags.root ?? config.serve?.root ?? ['.'];
  const workdir = flags.workdir ?? config.serve?.workdir;
  const missing = [...roots, workdir ?? '.'].find((folder) => !isDirectory(folder));
  if (missing !== undefined)
    throw new RayError('usage', `${resolve(missing)} is not a folder. Check --root and --workdir.`);

  const { signal } = catchSignals();
  const { serveOnStdio } = await import('../../mcp/stdio.js');
  await serveOnStdio(ray, { roots, workdir, config: { ...config, mcp }, warn, signal });
}

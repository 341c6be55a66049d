import type { Command } from 'commander';
import { pack } from '../../authoring/pack/pack.js';
import { RayError } from '../../base/error.js';
import { findProject, loadConfig } from '../../runner/config/config.js';
import { resolverFor } from '../../runner/skills/resolver.js';
import { findPlaces } from '../../store/places.js';
import { formatFinding } from '../../workflow/lint/finding.js';
import { lintSpecifier } from '../../workflow/lint/lint.js';
import { findEntry } from '../../workflow/scope/targets.js';
import { print, say, warn } from '../output.js';

interface Flags {
  output: string;
  standalone?: boolean;
  force?: boolean;
}

export function define(command: Command): void {
  command
    .argument('[workflow]', 'a folder, a YAML file or skill:NAME', '.')
    .option('--output <dir>', 'the folder for the zip', '.')
    .option('--standalone', 'put ray inside, so that the unzipped run.sh needs only Node')
    .option('--force', 'replace a file that has the name of the zip')
    .addHelpText('after', '\nExample:\n  ray pack vendor-approval --standalone --output dist')
    .action(packWorkflow);
}

async function packWorkflow(workflow: string, { output, standalone = false, force = false }: Flags): Promise<void> {
  const [cwd, places] = [process.cwd(), findPlaces()];
  const resolver = resolverFor(places, findProject(cwd), { offline: true });
  const { config } = await loadConfig(cwd, places);
  const findings = await lintSpecifier(workflow, cwd, resolver, { backend: config.backend?.name });
  for (const finding of findings.filter(({ severity }) => severity !== 'info')) say(formatFinding(finding));
  if (findings.some(({ severity }) => severity === 'error'))
    throw new RayError('invalid', `${workflow} was not packed. Mend the errors above.`);

  const entry = await resolver.resolve(workflow, cwd);
  if (entry.state !== findEntry(entry.scope, process.platform === 'win32'))
    throw new RayError('usage', `${workflow} names a state, but a zip starts at its entry. Give the workflow alone.`);
  const options = { output, standalone, force, stateDir: places.state };
  const { path, unresolved, warning } = await pack(entry, resolver, options);
  if (warning) warn(`warning: ${warning}`);
  for (const { file, line, specifier, reason } of unresolved)
    say(`${file}${line ? `:${line}` : ''}: warning: ${specifier || 'a workflow'} is not in the zip: ${reason}`);
  print(path);
}

// The warnings of `ray convert`: what a workflow loses when it becomes one file.
import { readdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { isInside, shortPath } from '../../base/files.js';
import { referencesOf } from '../analysis/references.js';
import { isDynamic, type StateReading } from '../analysis/state-reading.js';
import { MANIFEST_FILE } from '../manifest/manifest.js';
import { isBuiltin, isSkill, isUrl } from '../resolve/specifier.js';
import { type Entry, placeOf, type Resolver, type Scope } from '../scope/scope.js';

/** The ways in which each kind of script finds its own folder. */
const OWN_FOLDER: RegExp =
  /BASH_SOURCE|(?:dirname|realpath|readlink -f) (?:-- )?"?\$\{?0|\$\{0%|%~dp0|\$PSScriptRoot|import\.meta|(?:from|import\(?) ?["']\.\.?\//;

export async function findLosses(
  scope: Scope,
  readings: StateReading[],
  destination: string,
  resolver: Resolver,
): Promise<string[]> {
  const { warnings, workingDirectory } = scope.manifest();
  const where = shortPath(scope.location);
  const losses = [...warnings];
  const others = otherFiles(scope, destination);
  if (others.length > 0) losses.push(`${where}: not carried, since they are no states: ${others.join(', ')}.`);
  if (workingDirectory && !isAbsolute(workingDirectory)) {
    losses.push(`${where}/${MANIFEST_FILE}: working_directory is relative. Check it from the YAML file's place.`);
  }
  for (const reading of readings) {
    for (const [line, loss] of [
      ...lossesInState(reading),
      ...(await brokenReferences(scope, reading, destination, resolver)),
    ]) {
      losses.push(`${placeOf(scope, reading.state, line)}: ${loss}`);
    }
  }
  return losses;
}

type Loss = [line: number | undefined, message: string];

function otherFiles(scope: Scope, destination: string): string[] {
  const states = scope.directory();
  return [...new Set([scope.path, states])].flatMap((folder) =>
    readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => name !== '.DS_Store' && !(folder === states && scope.has(name)))
      .filter(({ name }) => ![states, destination, join(scope.path, MANIFEST_FILE)].includes(join(folder, name)))
      .map((file) => `${folder === scope.path ? '' : 'states/'}${file.name}${file.isDirectory() ? '/' : ''}`)
      .sort(),
  );
}

function lossesInState({ kind, body, tags, settings, problems }: StateReading): Loss[] {
  const losses: Loss[] = problems.map(({ line, message }) => [line, message]);
  for (const { name, attributes, line } of tags) {
    if (name !== 'ask' || !attributes.schema) continue;
    losses.push([line, `the ask needs ${attributes.schema}. Copy it beside the YAML file.`]);
  }
  for (const file of [settings?.outputSchema, settings?.ask?.schema]) {
    if (typeof file === 'string') losses.push([undefined, `the state needs ${file}. Copy it beside the YAML file.`]);
  }
  if (settings?.agent && !isAbsolute(settings.agent)) {
    losses.push([undefined, `the state needs ${settings.agent}. Copy it beside the YAML file.`]);
  }
  if (kind === 'script' && OWN_FOLDER.test(body)) {
    losses.push([undefined, 'the script looks for files beside itself, and will find none. Use RAYMOND_SCOPE_DIR.']);
  }
  if (kind === 'script' && body.includes('RAYMOND_SCOPE_DIR')) {
    losses.push([undefined, "RAYMOND_SCOPE_DIR will be the YAML file's folder. Copy what the script reads there."]);
  }
  if (body.includes('\ufffd'))
    losses.push([undefined, 'some bytes are not UTF-8 and were replaced. Save it as UTF-8.']);
  return losses;
}

async function brokenReferences(
  scope: Scope,
  reading: StateReading,
  destination: string,
  resolver: Resolver,
): Promise<Loss[]> {
  const losses: Loss[] = [];
  for (const { specifier, line } of referencesOf(reading)) {
    if (isUrl(specifier) || isSkill(specifier) || isBuiltin(specifier) || isAbsolute(specifier)) continue;
    const from = (base: string): Promise<Entry | undefined> =>
      resolver.resolve(specifier, base, { offline: true }).catch(() => undefined);
    const before = specifier && !isDynamic(specifier) ? await from(scope.base) : undefined;
    if (!before) {
      losses.push([line, `check where ${specifier || 'the workflow tag'} leads from the YAML file's place.`]);
      continue;
    }
    const { location } = before.scope;
    const after = await from(destination.replace(/\.ya?ml$/i, ''));
    if (after?.scope.location !== location) {
      losses.push([line, `from the YAML file, ${specifier} does not lead to ${shortPath(location)}. Change the path.`]);
    } else if (isInside(scope.location, location)) {
      losses.push([line, `${specifier} is not carried, so the YAML file still needs ${shortPath(location)}.`]);
    }
  }
  return losses;
}

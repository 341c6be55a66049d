import { dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { RayError } from '../../base/error.js';
import { isDirectory, isFile, readSource, shortPath } from '../../base/files.js';
import { didYouMean } from '../../language/states/suggest.js';
import { type BackendSetting, backendField, listField, skillsField, textField } from '../../language/yaml/fields.js';
import { isMapping, parseYaml } from '../../language/yaml/yaml.js';
import type { Scope } from '../../workflow/scope/scope.js';

/** Settings that several states share, named by their `agent:`. */
export interface AgentSpec {
  /** How messages name it. */
  file: string;
  name?: string;
  backend?: BackendSetting;
  model?: string;
  mode?: Mode;
  prompt?: string;
  tools: string[];
  skills?: string[] | 'auto';
  repos: string[];
  warnings: string[];
}

type Mode = (typeof MODES)[number];

const MODES = ['default', 'acceptEdits', 'bypassPermissions'] as const;
const FILE_NAMES: string[] = ['agent', 'agent-spec', 'spec'].flatMap((stem) => [`${stem}.yaml`, `${stem}.yml`]);
const FIELDS = {
  name: textField,
  backend: backendField,
  model: textField,
  mode: textField,
  command: z.union([textField, z.array(z.string()).check(z.minLength(1))], 'must be a command line, or a list of text'),
  prompt: textField,
  tools: listField,
  skills: skillsField,
  repos: listField,
} as const;

/** `written` is relative to the scope's states. Throws a RayError that names the spec's file and line. */
export function loadAgentSpec(scope: Scope, written: string): AgentSpec {
  const path = specFileAt(resolve(scope.directory(), written.replaceAll('\\', '/')));
  const file = shortPath(path);
  const { data = {}, problems, lineOf } = parseYaml(readSource(path, file));
  const at = (key: string): string => `${file}:${lineOf([key]) ?? 1}`;
  if (problems[0]) throw new RayError('invalid', `${file}:${problems[0].line ?? 1}: ${problems[0].message}`);
  if (!isMapping(data)) throw new RayError('invalid', `${file}: an agent spec is a mapping, such as "model: opus".`);

  const read = <T>(key: string, schema: z.ZodMiniType<T>): T | undefined => {
    if (data[key] === undefined || data[key] === null) return undefined;
    const result = schema.safeParse(data[key]);
    if (result.success) return result.data;
    throw new RayError('invalid', `${at(key)}: ${key} ${result.error.issues[0]?.message}.`);
  };
  const warnings = Object.keys(data)
    .filter((key) => !Object.hasOwn(FIELDS, key))
    .map((key) => `${at(key)}: the key ${key} is ignored.${didYouMean(key, Object.keys(FIELDS))}`);
  const wanted = read('mode', FIELDS.mode);
  const mode = MODES.find((each) => each.toLowerCase() === wanted?.toLowerCase());
  if (wanted && !mode) warnings.push(`${at('mode')}: the mode ${wanted} is ignored. Use ${MODES.join(', ')}.`);
  return {
    ...{ file, mode, warnings },
    name: read('name', FIELDS.name),
    backend: withCommand(read('backend', FIELDS.backend), read('command', FIELDS.command), at('command')),
    model: read('model', FIELDS.model),
    prompt: promptOf(read('prompt', FIELDS.prompt), dirname(path)),
    tools: read('tools', FIELDS.tools) ?? [],
    skills: read('skills', FIELDS.skills),
    repos: read('repos', FIELDS.repos) ?? [],
  };
}

function specFileAt(path: string): string {
  const file = (isDirectory(path) ? FILE_NAMES.map((name) => join(path, name)) : [path]).find(isFile);
  if (file) return file;
  const advice = 'Name a YAML file, or a folder that holds agent.yaml, agent-spec.yaml or spec.yaml.';
  throw new RayError('not_found', `no agent spec at ${shortPath(path)}. ${advice}`);
}

function withCommand(
  backend: BackendSetting | undefined,
  command: string | string[] | undefined,
  place: string,
): BackendSetting | undefined {
  if (command === undefined) return backend;
  if (!backend || backend.name === 'command') return { name: 'command', options: { ...backend?.options, command } };
  throw new RayError('invalid', `${place}: command is for the command backend, not ${backend.name}. Remove one.`);
}

/** The text itself, or the name of a file beside the spec. */
function promptOf(prompt: string | undefined, folder: string): string | undefined {
  if (prompt === undefined || !/^\S+\.(?:md|txt)$/i.test(prompt)) return prompt;
  const path = resolve(folder, prompt);
  return readSource(path, shortPath(path)).trim();
}

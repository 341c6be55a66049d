import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../language/error.js';
import { isStateFile } from '../language/state-names.js';
import { isMapping } from '../language/yaml.js';
import { isDirectory, readSource, shortPath } from '../workflow/files.js';
import { PACK_FILE } from '../workflow/specifier.js';
import { type Fields, readSkillText, type SkillText } from './header.js';
import { titleCase, toSkillName } from './names.js';
import { type Routine, type Service, SKILL_FILE, type Skill, TOOL_FILE } from './skill.js';

/** Where a skill's text came from. */
export interface Origin {
  /** The name, unless the frontmatter gives one. */
  name: string;
  file?: string;
  folder?: string;
  /** The names in `folder`. */
  entries?: string[];
}

const DEFAULT_COOLDOWN_MS: number = 6 * 3_600_000;
const ROUTINE_KEYS: (keyof Fields)[] = ['cooldown', 'cron', 'cronOnly', 'window'];

/** Reads a skill's folder, or a lone Markdown file. It runs nothing and never throws: a fault is in `broken`. */
export function loadSkill(path: string, defaultName: string = basename(path).replace(/\.md$/i, '')): Skill {
  const origin: Origin = { name: defaultName };
  try {
    if (isDirectory(path)) {
      origin.folder = path;
      origin.entries = readdirSync(path);
      const file = skillFileIn(origin.entries);
      origin.file = file && join(path, file);
    } else origin.file = path;
    return parseSkill(origin.file ? readSource(origin.file, origin.file) : '', origin);
  } catch (error) {
    return { ...parseSkill('', { ...origin, entries: [] }), broken: messageOf(error) };
  }
}

/** Reads decoded text, which need not be on disk yet. */
export function parseSkill(source: string, origin: Origin): Skill {
  const { file, folder } = origin;
  const label = (): string => shortPath(file ?? folder ?? origin.name);
  const text = readSkillText(source, label);
  const { fields, frontmatter, warnings, errors } = text;
  const name = nameOf(text, origin, label);
  const service = serviceOf(fields);
  const workflow = folder !== undefined && isWorkflow(folder, origin.entries ?? []);
  return {
    name,
    label: fields.label || titleCase(name),
    description: fields.description ?? '',
    version: fields.version || '0.0.0',
    kind: workflow ? 'workflow' : service ? 'service' : 'playbook',
    body: text.body,
    file,
    folder,
    tags: fields.tags ?? [],
    dangerous: fields.dangerous ?? false,
    requiresKey: fields.requiresKey,
    requiresTools: fields.requires_tools ?? [],
    requiresScripts: fields.requires_scripts ?? [],
    requiresPrograms: [...(fields.requires_programs ?? []), ...clawHubPrograms(frontmatter)],
    service: workflow ? undefined : service,
    routine: workflow || !service ? routineOf(fields, origin) : undefined,
    frontmatter,
    warnings,
    broken: errors.length > 0 ? errors.join(' ') : undefined,
  };
}

export function skillFileIn(entries: string[]): string | undefined {
  return entries.includes(SKILL_FILE) ? SKILL_FILE : entries.find((entry) => entry.toLowerCase() === 'skill.md');
}

export function isWorkflow(folder: string, entries: string[]): boolean {
  const hasEntry = (files: string[]): boolean =>
    files.some((file) => /^(\d+_|START\.)/.test(file) && isStateFile(file));
  const states = (): string => join(folder, 'states');
  return (
    entries.includes(PACK_FILE) ||
    hasEntry(entries) ||
    (entries.includes('states') && isDirectory(states()) && hasEntry(readdirSync(states())))
  );
}

function nameOf({ fields, warnings, errors }: SkillText, origin: Origin, label: () => string): string {
  const written = fields.name ?? origin.name;
  const name = toSkillName(written);
  if (name === undefined) {
    errors.push(`${label()}: "${written}" cannot be a skill's name. Use up to 64 letters, digits and hyphens.`);
  } else if (fields.name && name !== written) {
    warnings.push(`${label()}: "${written}" is not a plain name, so the skill goes by ${name}.`);
  }
  return name ?? toSkillName(origin.name) ?? 'unnamed';
}

function serviceOf({ image, command, url, POOL_SIZE }: Fields): Service | undefined {
  return image || command || url ? { image, command, url, poolSize: POOL_SIZE } : undefined;
}

function routineOf(fields: Fields, { folder, entries }: Origin): Routine | undefined {
  const tool = folder && entries?.includes(TOOL_FILE) ? join(folder, TOOL_FILE) : undefined;
  // Claude Code's skills say `context: fork`, which is no fact about now.
  const context = fields.context?.join() === 'fork' ? undefined : fields.context;
  if (!tool && !context && !ROUTINE_KEYS.some((key) => key in fields)) return undefined;
  return {
    cooldownMs: fields.cooldown ?? DEFAULT_COOLDOWN_MS,
    cron: fields.cron || undefined,
    cronOnly: fields.cronOnly ?? false,
    window: fields.window ?? 'any',
    context,
    tool,
    toolDescription: fields.toolDescription,
    requiresData: fields.requiresData,
  };
}

/** Skills written for ClawHub name their programs under `metadata.openclaw.requires`. */
function clawHubPrograms(frontmatter: Record<string, unknown>): string[] {
  const read = (key: string): string[] => {
    let value: unknown = frontmatter;
    for (const step of ['metadata', 'openclaw', 'requires', key]) value = isMapping(value) ? value[step] : undefined;
    return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
  };
  return [...read('bins'), read('anyBins').join('|')].filter(Boolean);
}

import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../../base/error.js';
import { isDirectory, readSource, shortPath } from '../../base/files.js';
import { isMapping } from '../../language/yaml/yaml.js';
import { readSkillText, type SkillText } from './header.js';
import { isWorkflow, routineOf, serviceOf } from './kind.js';
import { titleCase, toSkillName } from './names.js';
import { SKILL_FILE, type Skill } from './skill.js';

/** Where a skill's text came from. */
export interface Origin {
  /** The name, unless the frontmatter gives one. */
  name: string;
  file?: string;
  folder?: string;
  /** The names in `folder`. */
  entries?: string[];
}

/** The Agent Skills format allows no more. */
const MAX_DESCRIPTION = 1024;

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
  const { file, folder, entries = [] } = origin;
  const label = (): string => shortPath(file ?? folder ?? origin.name);
  const text = readSkillText(source, label);
  const { fields, frontmatter, warnings, errors } = text;
  const name = nameOf(text, origin, label);
  const service = serviceOf(fields);
  const workflow = folder !== undefined && isWorkflow(folder, entries);
  if ([...(fields.description ?? '')].length > MAX_DESCRIPTION) {
    warnings.push(`${label()}: description is over ${MAX_DESCRIPTION} characters, which other tools may refuse.`);
  }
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
    routine: workflow || !service ? routineOf(fields, folder, entries) : undefined,
    frontmatter,
    warnings,
    broken: errors.length > 0 ? errors.join(' ') : undefined,
  };
}

export function skillFileIn(entries: string[]): string | undefined {
  return entries.includes(SKILL_FILE) ? SKILL_FILE : entries.find((entry) => entry.toLowerCase() === 'skill.md');
}

function nameOf({ fields, warnings, errors }: SkillText, origin: Origin, label: () => string): string {
  const written = fields.name ?? origin.name;
  const name = toSkillName(written);
  if (name === undefined) {
    errors.push(`${label()}: "${written}" cannot be a skill's name. Use up to 64 letters, digits and hyphens.`);
  } else if (fields.name && name !== written) {
    warnings.push(`${label()}: "${written}" is not a plain name, so the skill goes by ${name}.`);
  } else if (name.includes('--')) {
    warnings.push(`${label()}: ${name} has two hyphens in a row, which other tools may refuse.`);
  }
  return name ?? toSkillName(origin.name) ?? 'unnamed';
}

/** Skills written for ClawHub name their programs under `metadata.openclaw.requires`. */
function clawHubPrograms({ metadata }: Record<string, unknown>): string[] {
  const own = isMapping(metadata) ? metadata.openclaw : undefined;
  const read = (key: string): string[] => {
    const value = isMapping(own) && isMapping(own.requires) ? own.requires[key] : undefined;
    return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
  };
  return [...read('bins'), read('anyBins').join('|')].filter(Boolean);
}

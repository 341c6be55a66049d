import { readdirSync, realpathSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { messageOf } from '../../base/error.js';
import { isFile, isInside, statOf } from '../../base/files.js';
import { MANIFEST_FILE } from '../../workflow/manifest/manifest.js';
import { PACK_FILE } from '../../workflow/resolve/specifier.js';
import { filesOf, type SkillFile } from '../format/contents.js';
import { isWorkflow } from '../format/kind.js';
import { loadSkill, parseSkill, skillFileIn } from '../format/load.js';
import { compareCopies } from '../format/names.js';
import type { Skill } from '../format/skill.js';
import { isLoneSkill } from '../library/scan.js';

export interface FoundSkill {
  skill: Skill;
  files: SkillFile[];
  /** From the root, with `/` between its parts. */
  path: string;
}

const MAX_DEPTH = 8;
const SKIPPED: Set<string> = new Set(['.git', '.ray-work', 'node_modules']);

/** The skills at or below `inner` in someone else's files. `rootName` is for one that is the whole of them. */
export function discover(root: string, inner: string, rootName: string): FoundSkill[] {
  const start = join(root, inner);
  if (!statOf(start) || !isInside(realpathSync(root), realpathSync(start))) return [];
  let paths = isFile(start) ? [start].filter((file) => /\.md$/i.test(file)) : skillFolders(start, 0);
  if (paths.length === 0 && !isFile(start)) paths = looseSkills(start);
  const best = new Map<string, FoundSkill>();
  for (const found of paths.map((path) => inspect(root, path, rootName))) {
    // Repositories often keep a copy of each skill for each agent CLI.
    const other = best.get(found.skill.name)?.skill;
    if (!other || compareCopies(found.skill, other) > 0) best.set(found.skill.name, found);
  }
  return [...best.values()];
}

function skillFolders(folder: string, depth: number): string[] {
  const entries = readdirSync(folder, { withFileTypes: true });
  const names = entries.map(({ name }) => name);
  const isPackage = names.includes(PACK_FILE) || (names.includes(MANIFEST_FILE) && isWorkflow(folder, names));
  if (skillFileIn(names) || isPackage) return [folder];
  const children = entries.filter((entry) => entry.isDirectory() && !SKIPPED.has(entry.name) && depth < MAX_DEPTH);
  const sorted = children.map(({ name }) => name).sort();
  const hiddenLast = sorted.sort((a, b) => Number(a.startsWith('.')) - Number(b.startsWith('.')));
  return hiddenLast.flatMap((name) => skillFolders(join(folder, name), depth + 1));
}

/** With no `SKILL.md` anywhere: a bare workflow, a single Markdown file, or those that describe themselves. */
function looseSkills(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true });
  const names = entries.map(({ name }) => name);
  if (isWorkflow(folder, names)) return [folder];
  const files = entries.filter((entry) => entry.isFile() && isLoneSkill(entry.name));
  return files
    .map(({ name }) => join(folder, name))
    .filter((file) => names.length === 1 || loadSkill(file).description);
}

function inspect(root: string, disk: string, rootName: string): FoundSkill {
  const path = relative(root, disk).replaceAll(sep, '/');
  const name = path === '' ? rootName : (path.split('/').at(-1) ?? '').replace(/\.md$/i, '');
  try {
    // Links are checked first, so that no file outside the root is read.
    const files = filesOf({ name, folder: disk }, root);
    const skill = loadSkill(disk, name);
    const label = (text: string): string => withoutRoot(text, root);
    return {
      skill: { ...skill, warnings: skill.warnings.map(label), broken: skill.broken && label(skill.broken) },
      files,
      path,
    };
  } catch (error) {
    return { skill: { ...parseSkill('', { name }), broken: messageOf(error) }, files: [], path };
  }
}

/** The root is often a scratch folder, which means nothing to the user. */
function withoutRoot(message: string, root: string): string {
  return message.replaceAll(root + sep, '');
}

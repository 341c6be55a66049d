import type { Skill } from './skill.js';

/** The rule for a skill that is being created. */
export const NEW_SKILL_NAME: RegExp = /^[a-z0-9][a-z0-9-]{0,62}[a-z0-9]$/;

/** The name that a skill goes by, which is safe as a folder's. Undefined for a path, or a text with no letters. */
export function toSkillName(text: string): string | undefined {
  if (NEW_SKILL_NAME.test(text)) return text;
  if (/[/\\]/.test(text)) return undefined;
  const words = text
    .normalize('NFC')
    .toLowerCase()
    .split(/[^\p{L}\p{M}\p{N}_-]+/u);
  const name = words.filter(Boolean).join('-');
  return name.length <= 64 && /^[\p{L}\p{N}_]/u.test(name) ? name : undefined;
}

export function titleCase(name: string): string {
  const words = name.split(/[-_]+/).filter(Boolean);
  return words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join(' ');
}

/** Only the `version` key decides between two skills of one name. A version in `metadata` is just shown. */
export function compareCopies(a: Skill, b: Skill): number {
  const rank = ({ frontmatter, version }: Skill): string => ((frontmatter.version ?? null) === null ? '' : version);
  return compareVersions(rank(a), rank(b));
}

/** As dotted numbers. A part that is missing or no number counts as zero. */
export function compareVersions(a: string, b: string): number {
  const [left, right] = [numbersOf(a), numbersOf(b)];
  for (let index = 0; index < Math.max(left.length, right.length); index++) {
    const difference = (left[index] ?? 0) - (right[index] ?? 0);
    if (difference) return Math.sign(difference);
  }
  return 0;
}

function numbersOf(version: string): number[] {
  // The dots of a suffix such as `-beta.2` must not put it above its release.
  const [release = ''] = version.replace(/^v/i, '').split(/[-+]/);
  return release.split('.').map((part) => Number.parseInt(part, 10) || 0);
}

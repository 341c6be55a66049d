import { isDeepStrictEqual } from 'node:util';
import { RayError } from '../../base/error.js';
import { readSkillText } from '../format/header.js';
import { type HeaderValue, setKey } from './header.js';

/** `source` with some keys, and perhaps the body, changed. It has LF line ends. */
export function editText(
  source: string,
  keys: Map<string, HeaderValue>,
  body: string | undefined,
  label: string,
): string {
  const before = readSkillText(source, () => label);
  const [head = '', opening = '---\n', written = '', closing = '---\n'] =
    /^(---[ \t]*(?:ya?ml[ \t]*)?\n)((?:[^\n]*\n)*?)(---[^\n]*(?:\n|$))/.exec(source) ?? [];
  let header = written;
  // The loader forgives `description: Use when: x`, and the YAML parser does not.
  for (const key of before.unquotedKeys) {
    const entry = new RegExp(`^${key}:.*(?:\\n +\\S.*)*`, 'm');
    header = header.replace(entry, () => `${key}: ${JSON.stringify(before.frontmatter[key])}`);
  }
  for (const [key, value] of keys) header = setKey(header, key, value);

  const keepsBody = body === undefined || body.trim() === before.body;
  const rest = keepsBody ? source.slice(head.length) : `\n${body.replace(/\r\n?/g, '\n').trim()}\n`;
  const text = `${opening}${header}${closing.trimEnd()}\n${rest}`;
  const wanted = [...new Map([...Object.entries(before.frontmatter), ...keys])];
  const expected = Object.fromEntries(wanted.filter(([key]) => keys.get(key) !== null));
  if (isDeepStrictEqual(readSkillText(text, () => label).frontmatter, expected)) return text;
  // As when another key is an alias of the one that changed.
  throw new RayError('invalid', `${label}: this cannot be saved without changing other keys. Edit the file itself.`);
}

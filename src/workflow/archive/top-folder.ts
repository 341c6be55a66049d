import { readdirSync } from 'node:fs';
import { STATES_FOLDER } from '../scope/directory-scope.js';

/** What a Mac or Windows adds to a folder. */
const CLUTTER = /^(?:\._.*|thumbs\.db|desktop\.ini)$/i;

/** The only folder of an unpacked zip, if nothing but such files lies beside it. Otherwise empty. */
export function topFolder(root: string): string {
  const entries = readdirSync(root, { withFileTypes: true });
  const [top, other] = entries.filter(({ name }) => !CLUTTER.test(name));
  return entries.length > 1 && !other && top?.isDirectory() && top.name !== STATES_FOLDER ? top.name : '';
}

import { hashOf } from '../steps/paths.js';

/** Models take names of 64 characters, and clients put the server's name in front. */
const PLAIN_NAME: RegExp = /^(?!ray_)[\w-]{1,48}$/;

/** An id that cannot be a name as it is gets a hash, so that no two workflows share one. */
export function toolName(id: string): string {
  if (PLAIN_NAME.test(id)) return id;
  const stem = id.replace(/[^a-z0-9]+/gi, '-').slice(0, 40);
  return `${stem}-${hashOf(id).slice(0, 6)}`;
}

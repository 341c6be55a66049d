import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { chunksOf, hashFileSync } from '../../base/chunks.js';
import type { Secrets } from './secrets.js';

/** Writes a masked copy of a file if it holds a secret, and says whether it did. */
export function maskFile(secrets: Secrets, from: string, to: string): boolean {
  writeFileSync(to, '', { mode: 0o600 });
  for (const chunk of secrets.maskBytes(chunksOf(from))) appendFileSync(to, chunk);
  if (hashFileSync(to) !== hashFileSync(from)) return true;
  rmSync(to);
  return false;
}

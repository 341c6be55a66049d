import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Where the steps of one supervisor keep temporary files that may hold a secret, which the store never does. */
export function privateFolderOf(token: string): string {
  return join(tmpdir(), `ray-${encodeURIComponent(token)}`);
}

export function removePrivateFolder(token: string): void {
  rmSync(privateFolderOf(token), { recursive: true, force: true });
}

// Reads and writes the versioned JSON files in which routines keep their state.
import { closeSync, existsSync, fsyncSync, openSync, readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { RayError } from '../../base/error.js';
import { writeWhole } from '../../base/files.js';
import { isMapping } from '../../language/yaml/yaml.js';

const VERSION = 1;

/** Undefined if there is no file. Damage throws, since to start afresh could fire, spend or publish a second time. */
export function readVersioned<T>(file: string, schema: z.ZodMiniType<T>): T | undefined {
  if (!existsSync(file)) return undefined;
  let newer = false;
  try {
    const data: unknown = JSON.parse(readFileSync(file, 'utf8'));
    newer = isMapping(data) && Number(data.version) > VERSION;
    z.parse(z.object({ version: z.literal(VERSION) }), data);
    return z.parse(schema, data);
  } catch (cause) {
    const fault = newer ? 'a newer ray wrote it. Upgrade ray' : 'it cannot be read. Delete it to start afresh';
    throw new RayError('damaged', `${file}: ${fault}.`, { cause });
  }
}

export function writeVersioned(file: string, record: object): void {
  writeWhole(file, `${JSON.stringify({ version: VERSION, ...record })}\n`);
  const descriptor = openSync(file, 'r+');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

// `ray-pack.json`, which says where in a packed folder the workflow is.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { RayError } from '../../base/error.js';
import { readSource, shortPath } from '../../base/files.js';
import { parseYaml } from '../../language/yaml/yaml.js';
import { PACK_FILE } from '../resolve/specifier.js';

/** The path leads down and never up, so following it always ends. */
const packFile: z.ZodMiniType<{ workflow: string }> = z.object({
  version: z.literal(1),
  workflow: z.string().check(z.refine((path) => path.split(/[\\/]/).every((part) => !/^\.{0,2}$/.test(part)))),
});

export function packFileFor(workflow: string): string {
  return `${JSON.stringify({ version: 1, workflow })}\n`;
}

/** The workflow that a packed folder stands for, relative to it. */
export function packedWorkflow(folder: string, location: string): string {
  const label = `${shortPath(location)}/${PACK_FILE}`;
  const parsed = packFile.safeParse(parseYaml(readSource(join(folder, PACK_FILE), label)).data);
  if (parsed.success) return parsed.data.workflow;
  throw new RayError(
    'invalid',
    `${label}: damaged, or written by a newer ray. Update ray, or pack the workflow again.`,
  );
}

// Module hooks that let a Node without type stripping run a skill's `.ts` script.
import { readFileSync } from 'node:fs';
import type { LoadFnOutput, LoadHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import { transform } from 'sucrase';
import { decodeText } from '../../base/decode.js';

export function load(...[url, context, next]: Parameters<LoadHook>): LoadFnOutput | Promise<LoadFnOutput> {
  if (!/^file:.*\.ts$/i.test(url)) return next(url, context);
  const filePath = fileURLToPath(url);
  const options = { transforms: ['typescript' as const], disableESTransforms: true, filePath };
  return { format: 'module', source: transform(decodeText(readFileSync(filePath)), options).code, shortCircuit: true };
}

import { RayError } from '../../base/error.js';
import { MAX_TEXT_BYTES } from '../../base/limits.js';
import type { Blobs, Value, Values } from '../../machine/text.js';
import type { Manifest } from '../../workflow/manifest/manifest.js';

export function storeValue(name: string, value: unknown, blobs: Blobs): Values[number] {
  const json = typeof value !== 'string' || undefined;
  const text = json ? JSON.stringify(value) : String(value);
  if (Buffer.byteLength(text) <= MAX_TEXT_BYTES) return [name, { text: blobs.putText(text), json }];
  throw new RayError('limit', `the value ${name} is past the limit of 16 MiB. Save the path of a file instead.`);
}

export function readValue({ text, json }: Value, blobs: Blobs): unknown {
  return json ? JSON.parse(blobs.getText(text)) : blobs.getText(text);
}

/** What a workflow that is entered starts with: those of the agent's values that its `inputs` name, and its defaults. */
export async function valuesFor(manifest: Manifest, values: Values, blobs: Blobs): Promise<Values> {
  const { inputs } = manifest;
  if (!inputs) return [];
  const named = values.filter(([name]) => Object.hasOwn(inputs, name));
  const { checkInputs } = await import('../../workflow/manifest/inputs.js');
  const checked = await checkInputs(manifest, new Map(named.map(([name, value]) => [name, readValue(value, blobs)])));
  return [...checked].map(([name, value]) => storeValue(name, value, blobs));
}

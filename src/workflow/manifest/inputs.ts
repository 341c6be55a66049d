// Checks the values that a workflow is started with against its manifest's `inputs`.
import { attempt, RayError } from '../../base/error.js';
import { MAX_TEXT_BYTES, MAX_VALUES } from '../../base/limits.js';
import { asText } from '../../language/asks/branches.js';
import { VALUE_NAME } from '../../language/states/flow.js';
import { didYouMean } from '../../language/states/suggest.js';
import type { Manifest } from './manifest.js';

type Schema = Record<string, unknown>;

/** The given values in their declared types, with the defaults. Throws every fault at once. */
export async function checkInputs(
  { id, inputs, strict }: Manifest,
  given: Map<string, unknown>,
): Promise<Map<string, unknown>> {
  const values = new Map(given);
  const faults = given.size > MAX_VALUES ? [`${given.size} values are past the limit of ${MAX_VALUES}.`] : [];
  for (const [name, value] of faults.length > 0 ? [] : given) {
    if ((inputs || strict) && !Object.hasOwn(inputs ?? {}, name)) {
      const known = Object.keys(inputs ?? {});
      faults.push(
        `it has no input named ${name}.${didYouMean(name, known) || ` Its inputs: ${known.join(', ') || 'none'}.`}`,
      );
    } else if (!VALUE_NAME.test(name))
      faults.push(`${JSON.stringify(name)} cannot name a value. Use letters, digits and "_".`);
    else if (Buffer.byteLength(asText(value) ?? '') > MAX_TEXT_BYTES)
      faults.push(`${name} is past the limit of 16 MiB. Give a file's path.`);
  }
  for (const [name, schema] of Object.entries(inputs ?? {})) {
    const value = given.get(name);
    if (value === undefined && Object.hasOwn(schema, 'default')) values.set(name, schema.default);
    else if (value === undefined)
      faults.push(`the input ${name} is missing${schema.description ? ` (${schema.description})` : ''}.`);
    else {
      const fit = await fitTo(schema, value);
      if ('faults' in fit) faults.push(`the input ${name} does not fit: ${fit.faults.join('; ')}.`);
      else values.set(name, fit.value);
    }
  }
  if (faults.length === 0) return values;
  throw new RayError('usage', faults.map((fault) => `${id}: ${fault}`).join('\n'));
}

/** A command line has only text, so a text that does not fit is also tried as the number, boolean or JSON that it spells. */
async function fitTo(schema: Schema, value: unknown): Promise<{ value: unknown } | { faults: string[] }> {
  // The commonest schema needs no validator, which takes longer to load than a first step to run.
  const isPlainText = Object.keys(schema).every((key) => ['type', 'title', 'description', 'default'].includes(key));
  if (isPlainText && schema.type === 'string' && typeof value === 'string') return { value };
  const { compileSchema } = await import('../../language/asks/answer-schema.js');
  const compiled = compileSchema(JSON.stringify(schema));
  if (!compiled.ok) return { faults: [compiled.problem] };
  const faults = compiled.faultsOf(value);
  if (faults.length === 0) return { value };
  if (typeof value !== 'string' || schema.type === 'string') return { faults };
  const parsed = attempt(() => JSON.parse(value.replace(/^\s*(?:true|false)\s*$/i, (word) => word.toLowerCase())));
  const others = parsed === undefined ? faults : compiled.faultsOf(parsed);
  return others.length === 0 ? { value: parsed } : { faults: others };
}

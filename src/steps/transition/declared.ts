// The move of a state that says itself what comes next. Its output is data, and is never searched for tags.
import { clip } from '../../base/clip.js';
import { attempt, messageOf, RayError } from '../../base/error.js';
import { asText, chooseBranch, fieldAt } from '../../language/asks/branches.js';
import { RESULT } from '../../language/states/flow.js';
import { findNextNumbered } from '../../workflow/scope/targets.js';
import { type Step, WINDOWS } from '../context.js';

/** Where the output goes, and what it is as a value; or what is wrong with it, and what a model should do about that. */
export type Declared = { state: string; text: string; value: unknown } | { problem: string; request: string };

export async function followDeclared(step: Step, output: string): Promise<Declared> {
  const { settings, request, scope } = step;
  const isJson = settings.outputSchema !== undefined || settings.switch !== undefined;
  const text = isJson ? jsonIn(output, request.kind === 'prompt') : output;
  const parsed = isJson ? await parse(step, text) : { value: text };
  if ('problem' in parsed) return { ...parsed, request: 'Reply with the corrected JSON and nothing else.' };

  const { branches, next } = settings;
  const choice = asText(fieldAt(parsed.value, settings.switch ?? []));
  const state = branches
    ? (chooseBranch(branches, choice) ?? next)
    : (next ?? findNextNumbered(scope, request.state, WINDOWS) ?? RESULT);
  if (state !== undefined) return { state, text, value: settings.outputSchema === undefined ? text : parsed.value };
  const values = branches?.map(([value]) => value).join(', ');
  const [what, wanted] = settings.switch
    ? [`its ${settings.switch.join('.')}`, `the JSON again, with one of these as its ${settings.switch.join('.')}`]
    : ['the output', 'one of these and nothing else'];
  const given = choice === undefined ? 'missing' : JSON.stringify(clip(choice.trim()));
  return { problem: `${what} is ${given}, which is none of: ${values}.`, request: `Reply with ${wanted}: ${values}` };
}

/** The state's `output_schema`, as JSON. */
export function schemaOf({ settings: { outputSchema }, scope }: Step): string | undefined {
  return typeof outputSchema === 'string' ? scope.read(outputSchema) : outputSchema && JSON.stringify(outputSchema);
}

/** Throws if the schema is unusable, which is best known before the state runs. */
export async function validatorOf(step: Step): Promise<((value: unknown) => string[]) | undefined> {
  const schema = schemaOf(step);
  if (schema === undefined) return undefined;
  const compiled = (await import('../../language/asks/answer-schema.js')).compileSchema(schema);
  if (compiled.ok) return compiled.faultsOf;
  throw new RayError('invalid', `its output_schema is not a usable JSON Schema: ${compiled.problem}`);
}

async function parse(step: Step, text: string): Promise<{ value: unknown } | { problem: string }> {
  const faultsOf = await validatorOf(step);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    return { problem: `the output is not JSON: ${messageOf(error)}.` };
  }
  const faults = faultsOf?.(value) ?? [];
  return faults.length > 0 ? { problem: `the output does not fit its schema: ${faults.join('; ')}.` } : { value };
}

/** Models put JSON in a code fence, often with a sentence around it. With two fences it is unclear which is meant. */
function jsonIn(output: string, isReply: boolean): string {
  const text = output.trim();
  if (!isReply || attempt(() => JSON.parse(text)) !== undefined) return text;
  const parts = text.split(/^[ \t]*```\w*[ \t]*$/m);
  return parts.length === 3 ? (parts[1]?.trim() ?? text) : text;
}

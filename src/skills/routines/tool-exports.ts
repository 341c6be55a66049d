import * as z from 'zod/mini';
import { numberField } from '../../language/yaml/fields.js';
import { isMapping } from '../../language/yaml/yaml.js';
import type { ToolReply } from './tool-protocol.js';

export interface ToolExports {
  description?: string;
  inputs: Record<string, string>;
  requiresData?: boolean;
  configFields: ConfigField[];
  /** What was wrong with them, and is left out. */
  problems: string[];
}

const MAX_FIELDS = 8;
/** A setting called `url` or `command` would turn the routine into a tool service. */
const RESERVED: RegExp =
  /^(?:name|label|description|version|tags|dangerous|image|command|url|POOL_SIZE|cooldown|cron|cronOnly|window|context|toolDescription|requires(?:Key|Data|_\w+)|body)$/;

/** One field of a routine's settings form. Its value is the frontmatter's `key`. */
const fieldSchema = z.object({
  key: z.string('must be text').check(
    z.regex(/^[A-Za-z][\w-]{0,63}$/, 'must be a plain word'),
    z.refine((key) => !RESERVED.test(key), "is one of ray's own. Choose another"),
  ),
  label: z.string('must be text').check(z.minLength(1, 'is empty')),
  type: z.enum(['text', 'url', 'number'], 'must be text, url or number'),
  hint: z.optional(z.string('must be text')),
  min: z.optional(z.number('must be a number')),
  max: z.optional(z.number('must be a number')),
  integer: z.optional(z.boolean('must be true or false')),
});
export type ConfigField = z.infer<typeof fieldSchema>;

export function readExports({
  description,
  inputs,
  requiresData,
  configFields = {},
}: ToolReply['exports'] = {}): ToolExports {
  const described = Object.entries(isMapping(inputs) ? inputs : {}).map(([name, text]) => [name, String(text ?? '')]);
  return {
    description: typeof description === 'string' ? description : undefined,
    inputs: Object.fromEntries(described),
    requiresData: typeof requiresData === 'boolean' ? requiresData : undefined,
    ...readFields(configFields),
  };
}

/** What was typed into a field, as the value to keep or the reason to refuse it. */
export function readSetting(
  { type, min, max, integer }: ConfigField,
  typed: string,
): { value: string | number } | { problem: string } {
  const text = typed.trim();
  if (type === 'text') return { value: text };
  if (type === 'url') {
    const fits = /^https?:\/\/\S+$/i.test(text) && URL.canParse(text);
    return fits ? { value: text } : { problem: 'must be an address that starts with http:// or https://.' };
  }
  if (!z.safeParse(numberField, text.replace(/^[-+]/, '')).success)
    return { problem: 'must be a number, such as 12 or 0.5.' };
  const value = Number(text);
  if (Number.isNaN(value) || (integer && !Number.isInteger(value))) return { problem: 'must be a whole number.' };
  if (min !== undefined && value < min) return { problem: `must be ${min} or more.` };
  if (max !== undefined && value > max) return { problem: `must be ${max} or less.` };
  return { value };
}

function readFields(given: unknown): Pick<ToolExports, 'configFields' | 'problems'> {
  const keyed = isMapping(given) && Object.entries(given).map(([key, field]) => ({ ...Object(field), key }));
  const list: unknown = keyed || given;
  if (!Array.isArray(list))
    return { configFields: [], problems: ['configFields must be an object of fields, by key.'] };
  const configFields: ConfigField[] = [];
  const problems =
    list.length > MAX_FIELDS ? [`configFields has ${list.length} fields. Only the first ${MAX_FIELDS} count.`] : [];
  for (const [index, field] of list.slice(0, MAX_FIELDS).map(Object).entries()) {
    const { data, error } = z.safeParse(fieldSchema, field);
    const fault = error?.issues[0];
    if (fault) problems.push(`configFields.${field.key ?? index}: its ${fault.path.join('.')} ${fault.message}.`);
    else if (data && !configFields.some(({ key }) => key === data.key)) configFields.push(data);
  }
  return { configFields, problems };
}

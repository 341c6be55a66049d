// Schemas for values as people type them. Each message is printed after the name of its field.
import * as z from 'zod/mini';

export interface BackendSetting {
  name: string;
  options: Record<string, unknown>;
}

const NUMBER: string = 'must be a number, 0 or more';
const BOOLEAN: string = 'must be true or false';

/** Text that is not blank, trimmed. */
export const textField: z.ZodMiniType<string> = z.string('must be text').check(z.trim(), z.minLength(1, 'is empty'));

/** A number that is not negative, quoted or not. */
export const numberField: z.ZodMiniType<number> = z.pipe(
  z.union(
    [z.number().check(z.gte(0, NUMBER)), z.string().check(z.regex(/^\s*(?:\d{1,15}(?:\.\d*)?|\.\d+)\s*$/, NUMBER))],
    NUMBER,
  ),
  z.transform((value) => Number(value)),
);

/** `true` or `false` (also yes, no, on, off), quoted or not, in any case. */
export const booleanField: z.ZodMiniType<boolean> = z.pipe(
  z.union(
    [z.boolean(), z.string().check(z.refine((text) => /^(?:true|false|yes|no|on|off)$/i.test(text.trim()), BOOLEAN))],
    BOOLEAN,
  ),
  z.transform((value) => /true|yes|on/i.test(String(value))),
);

/** A list, or one text with commas. A comma inside brackets, as in `Bash(a,b)`, separates nothing. */
export const listField: z.ZodMiniType<string[]> = z.pipe(
  z.union([z.array(z.string()), z.string()], 'must be a list of names, or names with commas between them'),
  z.transform((value) => (Array.isArray(value) ? value : splitList(value)).flatMap((item) => item.trim() || [])),
);

/** Names of skills, or `auto`. */
export const skillsField: z.ZodMiniType<string[] | 'auto'> = z.pipe(
  listField,
  z.transform((names) => (names.length === 1 && names[0]?.toLowerCase() === 'auto' ? 'auto' : names)),
);

/** A name, or `name` and `options`. */
export const backendField: z.ZodMiniType<BackendSetting> = z.pipe(
  z.union(
    [
      textField,
      z.strictObject(
        { name: textField, options: z.nullish(z.record(z.string(), z.unknown())) },
        'takes only name and options',
      ),
    ],
    'must be a name, or a mapping of name and options',
  ),
  z.transform((value) => {
    const { name, options } = typeof value === 'string' ? { name: value, options: {} } : value;
    return { name: name.toLowerCase(), options: options ?? {} };
  }),
);

function splitList(text: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: mark, index } of text.matchAll(/[(),]/g)) {
    if (mark !== ',') depth = Math.max(0, depth + (mark === '(' ? 1 : -1));
    else if (depth === 0) {
      items.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...items, text.slice(start)];
}

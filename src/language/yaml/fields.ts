// Schemas for values as people type them. Each message is printed after the name of its field.
import * as z from 'zod/mini';
import { parseDuration } from '../../base/duration.js';

export interface BackendSetting {
  name: string;
  options: Record<string, unknown>;
}

const NUMBER: string = 'must be a number, 0 or more';
const DURATION: string = 'must be a number of seconds, or a duration such as 90s, 10m or 1h30m';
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

/** A whole number, quoted or not. */
export function countField(least: number): z.ZodMiniType<number> {
  const message = `must be a whole number, ${least} or more`;
  const fits = (value: string | number): boolean => /^\s*\d{1,15}\s*$/.test(String(value)) && Number(value) >= least;
  return z.pipe(
    z.union([z.number(), z.string()], message).check(z.refine(fits, message)),
    z.transform((value) => Number(value)),
  );
}

/** A duration or a number of seconds, as milliseconds. */
export const durationField: z.ZodMiniType<number> = z.pipe(
  z.union([z.number(), z.string()], DURATION).check(z.refine((value) => toMs(value) !== undefined, DURATION)),
  z.transform((value) => toMs(value) ?? 0),
);

/** `steps`, `time` and `tokens`, in a manifest or the config. */
export const limitsField: z.ZodMiniType<{ steps?: number; timeS?: number; tokens?: number }> = z.pipe(
  z.partial(
    z.looseObject(
      { steps: countField(0), time: durationField, tokens: countField(0) },
      'must be a mapping, such as { steps: 100, time: 1h }',
    ),
  ),
  z.transform(({ steps, time, tokens }) => ({
    ...(steps !== undefined && { steps }),
    ...(time !== undefined && { timeS: time / 1000 }),
    ...(tokens !== undefined && { tokens }),
  })),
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
    // A variable's name keeps its case.
    return { name: name.includes('{{') ? name : name.toLowerCase(), options: options ?? {} };
  }),
);

function toMs(value: string | number): number | undefined {
  return parseDuration(String(value)) ?? (/^[\s\d.]+$/.test(String(value)) ? parseDuration(`${value}s`) : undefined);
}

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

export type OptionKind = 'text' | 'flag' | 'list';
export type OptionKinds = Record<string, OptionKind>;

const EXPECTED: Record<OptionKind, string> = { text: 'text', flag: 'true or false', list: 'a list of texts' };

/** What is wrong with a manifest's `backend.options`, if anything. A key with no value counts as left out. */
export function checkOptions(
  backend: string,
  kinds: OptionKinds,
  options: Record<string, unknown>,
): string | undefined {
  for (const [key, value] of Object.entries(options)) {
    const kind = Object.hasOwn(kinds, key) ? kinds[key] : undefined;
    if (!kind) return `the ${backend} backend has no option ${key}. Its options are: ${Object.keys(kinds).join(', ')}.`;
    if (value != null && !fits(kind, value)) {
      return `the ${backend} backend's option ${key} must be ${EXPECTED[kind]}, not ${JSON.stringify(value)}.`;
    }
  }
  return undefined;
}

export function textOption(value: unknown): string | undefined {
  return value == null || value === '' ? undefined : String(value);
}

export function flagOption(value: unknown): boolean {
  return String(value).toLowerCase() === 'true';
}

/** One text stands for a list of one. */
export function listOption(value: unknown): string[] {
  return value == null ? [] : [value].flat().map(String);
}

function fits(kind: OptionKind, value: unknown): boolean {
  if (kind === 'list') return [value].flat().every((item) => fits('text', item));
  if (typeof value === 'object') return false;
  return kind === 'text' || /^(true|false)$/i.test(String(value));
}

const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1, us: 1e-3, ns: 1e-6 };
const PART: RegExp = /(\d+(?:\.\d*)?|\.\d+) *(ms|us|ns|[dhms]) */gy;
/** A century: any deadline within it is a valid date. */
const MAX_MS: number = 36_525 * 86_400_000;

/** The milliseconds in `90s`, `1h30m`, `1.5h`, `500ms` or `7d`. Only zero needs no unit. */
export function parseDuration(text: string): number | undefined {
  const rest = text.trim().toLowerCase().replace(/^\+/, '').replace(/[µμ]/g, 'u');
  if (rest === '0') return 0;
  let total = 0;
  let read = 0;
  for (const [part, amount, unit = ''] of rest.matchAll(PART)) {
    total += Number(amount) * (UNIT_MS[unit] ?? 0);
    read += part.length;
  }
  if (read === 0 || read < rest.length || total > MAX_MS) return undefined;
  return total > 0 ? Math.max(1, Math.round(total)) : 0;
}

/** The form that `parseDuration` reads, such as `1h30m`. */
export function formatDuration(ms: number): string {
  let rest = Math.max(0, Math.round(ms));
  let text = '';
  for (const [unit, size] of Object.entries(UNIT_MS)) {
    if (rest < size) continue;
    text += `${Math.floor(rest / size)}${unit}`;
    rest %= size;
  }
  return text || '0s';
}

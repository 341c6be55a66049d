// How an output or an answer chooses among the branches of `next`.
import { matchOption } from './ask.js';

/** The state of the branch that a value names, whatever its case and outer spaces. */
export function chooseBranch(
  branches: [value: string, state: string][],
  value: string | undefined,
): string | undefined {
  const match =
    value === undefined
      ? undefined
      : matchOption(
          branches.map(([each]) => each),
          value,
        );
  return branches.find(([each]) => each === match)?.[1];
}

/** The part of some JSON at a path of keys and indexes, if there is one. */
export function fieldAt(json: unknown, path: string[]): unknown {
  let value = json;
  for (const key of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return value;
}

/** A text stands for itself, and anything else for its JSON. */
export function asText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

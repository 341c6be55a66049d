import { useEffect, useState } from 'preact/hooks';
import { HttpError, send } from '../data/http.js';

/** By field. A check box is `true` or empty. */
export type Values = Record<string, string>;

export interface Draft {
  /** Only these are sent, so that a key the user left alone is never rewritten. */
  changes: Values;
  /** Whether a changed field has also changed on disk since the user began on it. */
  clashes: boolean;
  saved: boolean;
  bind(key: string): { value: string; error?: string; onChange(value: string): void };
  /** Throws if it is refused, with each cause beside its field. */
  save(method: string, path: string, body: object): Promise<void>;
  discard(): void;
}

/** What the user has typed, laid over the `stored` values, which may be loaded again meanwhile. */
export function useSkillDraft(stored: Values): Draft {
  const [typed, setTyped] = useState(new Map<string, { value: string; before: string }>());
  const [errors, setErrors] = useState(new Map<string, string>());
  const [saved, setSaved] = useState(false);
  const storedOf = (key: string): string => (Object.hasOwn(stored, key) && stored[key]) || '';
  const changed = [...typed].filter(([, { value, before }]) => value !== before);

  useEffect(() => {
    if (errors.size > 0) document.querySelector<HTMLElement>('[aria-invalid]')?.focus();
  }, [errors]);

  function discard(): void {
    setTyped(new Map());
    setErrors(new Map());
  }

  async function save(method: string, path: string, body: object): Promise<void> {
    try {
      await send(method, path, body);
    } catch (error) {
      const fields = Object.entries(error instanceof HttpError ? error.fields : {});
      setErrors(new Map(fields.map(([key, problem]) => [key, `This ${problem}`])));
      throw error;
    }
    discard();
    setSaved(true);
  }

  function bind(key: string): ReturnType<Draft['bind']> {
    const onChange = (value: string): void => {
      setSaved(false);
      setTyped((old) => new Map(old).set(key, { value, before: old.get(key)?.before ?? storedOf(key) }));
    };
    return { value: typed.get(key)?.value ?? storedOf(key), error: errors.get(key), onChange };
  }

  return {
    changes: Object.fromEntries(changed.map(([key, { value }]) => [key, value])),
    clashes: changed.some(([key, { before }]) => before !== storedOf(key)),
    ...{ saved, bind, save, discard },
  };
}

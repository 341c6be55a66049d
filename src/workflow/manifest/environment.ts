const VARIABLE: RegExp = /\$\{([A-Za-z_]\w*)\}/g;

/** A manifest's `environment` with each `${VAR}` filled in, in one pass. A variable that is not set gives no text. */
export function expandEnvironment(
  templates: Record<string, string>,
  env: Record<string, string | undefined>,
): { values: Record<string, string>; unset: string[] } {
  const unset = new Set<string>();
  const lookUp = (_: string, name: string): string => {
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (value === undefined) unset.add(name);
    return value ?? '';
  };
  const values = Object.entries(templates).map(([name, text]) => [name, text.replace(VARIABLE, lookUp)]);
  return { values: Object.fromEntries(values), unset: [...unset] };
}

export function variablesIn(template: string): string[] {
  return [...template.matchAll(VARIABLE)].map(([, name = '']) => name);
}

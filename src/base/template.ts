/** Replaces each `{{name}}` that has a value. Values are never searched, and an unset variable stays as written. */
export function fillTemplate(text: string, variables: Pick<Map<string, string>, 'get'>): string {
  return text.replace(/\{\{([^{}]+)\}\}/g, (written, name: string) => variables.get(name) ?? written);
}

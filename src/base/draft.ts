/** A name beside `path` that no other writer uses, for work that is renamed into place once it is whole. */
export function draftOf(path: string): string {
  return `${path}.${process.pid}-${Math.random().toString(36).slice(2)}.draft`;
}

/** A unique temporary name beside `path`, for a file or folder that is renamed to `path` once it is complete. */
export function draftOf(path: string): string {
  return `${path}.${process.pid}-${Math.random().toString(36).slice(2)}.draft`;
}

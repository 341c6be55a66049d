const WHOLE_LINE: Record<string, RegExp> = {
  '.sh': /^[ \t]*#.*/gm,
  '.ps1': /^[ \t]*#.*/gm,
  '.bat': /^[ \t]*(?:@?rem\b|::).*/gim,
  '.mjs': /^[ \t]*\/\/.*/gm,
};
/** Strings are matched too, so that a `#` or `//` in one stays. The group is the comment. */
const AFTER_CODE: Record<string, RegExp> = {
  '.sh': /\\.|"(?:\\.|[^"\\])*"?|'[^']*'?|(?<=[ \t])(#[^\n]*)/gs,
  '.ps1': /`.|"(?:`.|[^"`])*"?|'[^']*'?|(?<=[ \t])(#[^\n]*)/gs,
  '.mjs': /\\.|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|`(?:\\.|[^`\\])*`?|(?<!\S)(\/\/[^\n]*|\/\*.*?(?:\*\/|$))/gs,
};

/** A state's text without its comments, line for line. This reads source code, so it is a best guess. */
export function withoutComments(state: string, source: string): string {
  const extension = state.slice(state.lastIndexOf('.'));
  const [wholeLine, afterCode] = [WHOLE_LINE[extension], AFTER_CODE[extension]];
  const code = wholeLine ? source.replace(wholeLine, '') : source;
  if (!afterCode) return code;
  return code.replace(afterCode, (match, comment?: string) => comment?.replace(/[^\n]+/g, '') ?? match);
}

import type { Scope } from '../scope/scope.js';

export const SEVERITIES = ['error', 'warning', 'info'] as const;

export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  severity: Severity;
  /** The name in the workflow; `CHILD/FILE` in a child workflow; empty for the workflow as a whole. */
  file: string;
  /** The file to open, to which `line` refers. For a single-file workflow it is the YAML file. */
  path: string;
  line?: number;
  /** The cause and the way out. */
  message: string;
  check: string;
}

/** A finding before it has a file. Its line is one of the state's own text. */
export type StateFinding = Pick<Finding, 'severity' | 'check' | 'message' | 'line'>;

export function note(severity: Severity, check: string, message: string, line?: number): StateFinding {
  return { severity, check, message, line };
}

export function withFile(scope: Scope, state: string, { severity, check, message, line }: StateFinding): Finding {
  const position = scope.position(state, line);
  return { severity, file: state, path: position.file, line: position.line, message, check };
}

/** Makes findings from lines of the form `FILE:LINE: message`, such as a manifest's errors. */
export function fromMessages(text: string, base: Omit<Finding, 'message'>): Finding[] {
  return text.split('\n').map((whole) => {
    const [, path = base.path, line, message = whole] = /^(.*?):(\d+): (.*)$/.exec(whole) ?? [];
    return { ...base, path, line: line ? Number(line) : undefined, message: withoutPath(message, path) };
  });
}

export function withoutPath(message: string, path: string): string {
  return message.startsWith(`${path}: `) ? message.slice(path.length + 2) : message;
}

export function formatFinding({ severity, path, line, message, check }: Finding): string {
  return `${path}${line === undefined ? '' : `:${line}`}: ${severity}: ${message} [${check}]`;
}

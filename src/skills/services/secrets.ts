import { join } from 'node:path';
import { parse } from 'dotenv';
import { isFile, readSource, shortPath } from '../../base/files.js';
import type { Skill } from '../format/skill.js';

/** Masking `1` or `on` would garble a log and hide nothing. */
const SHORTEST_IN_LOGS = 4;
/** A result is data, in which `true` or `debug` has to survive. */
const SHORTEST_IN_RESULTS = 8;
const TAIL_CHARS = 2000;

/** A service's `.env`, and the way to keep its values out of whatever ray passes on. */
export class Secrets {
  /** The longest form that a value takes. */
  readonly longest: number;
  private readonly names: Map<string, string> = new Map();

  constructor(readonly values: Record<string, string>) {
    for (const [name, value] of Object.entries(values)) {
      const forms = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), ...value.split('\n')];
      for (const form of forms) this.names.set(form, name);
    }
    this.longest = Math.max(0, ...[...this.names.keys()].map(({ length }) => length));
  }

  maskLog(text: string): string {
    return this.mask(text, SHORTEST_IN_LOGS);
  }

  maskResult(text: string): string {
    return this.mask(text, SHORTEST_IN_RESULTS);
  }

  /** Searches without a RegExp: a long value would be too large for one, and the error would quote the value. */
  private mask(text: string, shortest: number): string {
    const hits: { at: number; end: number; name: string }[] = [];
    for (const [form, name] of this.names) {
      if (form.length < shortest) continue;
      for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + form.length)) {
        hits.push({ at, end: at + form.length, name });
      }
    }
    let [masked, done] = ['', 0];
    for (const { at, end, name } of hits.sort((a, b) => a.at - b.at || b.end - a.end)) {
      if (end <= done) continue;
      masked += `${text.slice(done, at)}[${name}]`;
      done = end;
    }
    return masked + text.slice(done);
  }
}

export function readSecrets({ folder }: Skill): Secrets {
  const file = folder === undefined ? '' : join(folder, '.env');
  // Node 20's own parseEnv loses the variable after a line of spaces or an indented comment.
  return new Secrets(isFile(file) ? parse(readSource(file, shortPath(file))) : {});
}

/** The end of what a service wrote. */
export class Log {
  private text = '';
  private cut = false;

  constructor(private readonly secrets: Secrets) {}

  add(text: string): void {
    const room = 2 * (TAIL_CHARS + this.secrets.longest);
    this.cut ||= this.text.length + text.length > room;
    this.text = (this.text + text).slice(-room);
  }

  tail(): string {
    // The cut may have left the second half of a value, which no longer matches.
    const whole = this.secrets.maskLog(this.text).slice(this.cut ? this.secrets.longest : 0);
    return whole.slice(-TAIL_CHARS).trim();
  }
}

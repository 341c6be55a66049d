// Filters keys before a prompt gets them: keys typed before the question appears are ignored, and pastes stay whole.
import { once } from 'node:events';
import { emitKeypressEvents, type Key } from 'node:readline';
import { PassThrough, type Readable } from 'node:stream';

/** Longer than the gap in a double press. */
const QUIET_MS: number = 400;
const CTRL_C: string = '\x03';
const MARK_PASTES: string = '\x1b[?2004h';
const STOP_MARKING_PASTES: string = '\x1b[?2004l';
const LABEL: RegExp = /⟦paste \d+: \d+ lines?⟧/g;

type Validate = (text: string | undefined) => string | undefined;

/** Calls `prompt` once no key has been pressed for `QUIET_MS`. Returns undefined if the user cancels it. */
export async function fromKeyboard(
  prompt: (input: Readable, validate: Validate) => Promise<string | symbol>,
): Promise<string | undefined> {
  const { stdin, stderr } = process;
  const input = Object.assign(new PassThrough(), { isTTY: true, setRawMode: stdin.setRawMode.bind(stdin) });
  const pastes = new Pastes();
  let shown = false;
  // Timers run before input is read, so after a stall one more turn of the loop clears what is waiting.
  const quiet = setTimeout(() => setImmediate(() => input.emit('quiet')), QUIET_MS);
  const onKey = (_: unknown, key: Key): void => {
    const typed = pastes.read(key);
    if (shown || typed === CTRL_C) input.write(typed);
    else quiet.refresh();
  };
  emitKeypressEvents(stdin);
  stdin.setRawMode(true).on('keypress', onKey).resume();
  stderr.write(MARK_PASTES);
  try {
    await once(input, 'quiet');
    shown = true;
    const answer = await prompt(input, (text) => pastes.problemIn(text ?? ''));
    return typeof answer === 'string' ? pastes.restore(answer) : undefined;
  } finally {
    stderr.write(STOP_MARKING_PASTES);
    stdin.off('keypress', onKey).setRawMode(false).pause();
  }
}

/** A prompt would take a pasted line break for Enter and drop a tab, so it is given a label in place of such text. */
class Pastes {
  private readonly texts: Map<string, string> = new Map();
  private open: string | undefined;

  /** What the prompt should get for this key. */
  read({ name, sequence = '' }: Key): string {
    if (name === 'paste-start') this.open = '';
    else if (this.open === undefined || sequence === CTRL_C) return sequence;
    else if (name === 'paste-end') return this.close(this.open);
    else this.open += sequence;
    return '';
  }

  restore(answer: string): string {
    return answer.replace(LABEL, (label) => this.texts.get(label) ?? label);
  }

  /** Part of a label would be sent in place of the paste. */
  problemIn(answer: string): string | undefined {
    const rest = answer.replace(LABEL, (label) => (this.texts.has(label) ? '' : label));
    if (this.texts.size === 0 || !/[⟦⟧]/.test(rest)) return undefined;
    return 'A paste cannot be edited. Delete the rest of its ⟦label⟧, and paste again.';
  }

  private close(pasted: string): string {
    this.open = undefined;
    // Terminals send a line break as a carriage return. A final one is usually copied by accident.
    const text = pasted.replace(/\r\n?/g, '\n').replace(/\n$/, '');
    if (!/\p{Cc}/u.test(text)) return text;
    const lines = text.split('\n').length;
    const label = `⟦paste ${this.texts.size + 1}: ${lines} ${lines === 1 ? 'line' : 'lines'}⟧`;
    this.texts.set(label, text);
    return label;
  }
}

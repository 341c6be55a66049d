import type { Ending } from '../../process/supervisor.js';
import type { Fault, TurnResult } from '../backend.js';
import { endingFault, lasting, MAX_REPLY_BYTES, tooLarge } from '../faults.js';
import { TESTED_VERSIONS } from '../versions.js';
import type { AgentCli, CliTurn, Invocation, Progress } from './agent-cli.js';
import { isConversationId } from './conversations.js';
import { splitLines } from './lines.js';

/** How long a CLI may take to exit once it has given its outcome. */
const LINGER_MS: number = 5000;
/** Room for a reply at the limit in which every character is escaped. */
const MAX_LINE_CHARS: number = 2 * MAX_REPLY_BYTES + 65_536;

/** Runs the CLI once. `onConversation` learns the id of the conversation as soon as the CLI names it. */
export async function runCli<Event>(
  cli: AgentCli<Event>,
  turn: CliTurn,
  onConversation: (id: string) => void,
): Promise<TurnResult> {
  const invocation = await cli.invoke(turn);
  if ('kind' in invocation) return { ok: false, fault: invocation };
  const progress: Progress = { retries: 0 };
  const ending = await follow(cli, turn, invocation, progress, onConversation);
  const cost = progress.costUsd === undefined ? {} : { costUsd: progress.costUsd };
  const { id, at, outcome, giveUp } = progress;
  if (giveUp || !outcome || 'fault' in outcome) {
    return { ok: false, fault: giveUp ?? faultOf(cli, turn, progress, ending), ...cost };
  }
  if (Buffer.byteLength(outcome.text) > MAX_REPLY_BYTES) return { ok: false, fault: tooLarge(cli.title), ...cost };
  const messages = outcome.text ? [outcome.text] : [];
  if (!id) return { ok: true, text: outcome.text, messages, ...cost };
  await cli.keep?.(id, turn).catch((error: Error) => {
    turn.onEvent({ type: 'notice', text: `Conversation ${id} may not be found again: ${error.message}` });
  });
  return { ok: true, text: outcome.text, messages, checkpoint: { backend: cli.name, id, ...(at && { at }) }, ...cost };
}

async function follow<Event>(
  cli: AgentCli<Event>,
  turn: CliTurn,
  invocation: Invocation,
  progress: Progress,
  onConversation: (id: string) => void,
): Promise<Ending> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  let linger: NodeJS.Timeout | undefined;

  function onLine(line: string): void {
    turn.onOutput?.(`${line}\n`);
    const known = progress.id;
    try {
      cli.read(JSON.parse(line), progress, turn);
    } catch {
      // Wrappers and extensions print lines of their own. A turn with no closing event fails anyway.
    }
    if (progress.id && progress.id !== known && isConversationId(progress.id)) onConversation(progress.id);
    if (progress.giveUp) abort();
    if (progress.outcome && !progress.busy) linger ??= setTimeout(abort, LINGER_MS);
    else {
      clearTimeout(linger);
      linger = undefined;
    }
  }

  const lines = splitLines({
    maxChars: MAX_LINE_CHARS,
    skip: cli.repeats,
    onLine,
    onTooLong(): void {
      progress.giveUp ??= tooLarge(cli.title);
      abort();
    },
  });
  const ending = await turn.supervisor.run({
    ...invocation,
    command: cli.name,
    cwd: turn.cwd,
    idleMs: turn.idleMs,
    signal: AbortSignal.any([turn.signal, stop.signal]),
    interruptFirst: cli.interruptFirst,
    onStdout: lines.write,
  });
  lines.end();
  clearTimeout(linger);
  return ending;
}

function faultOf<Event>(cli: AgentCli<Event>, turn: CliTurn, progress: Progress, ending: Ending): Fault {
  const { id, outcome, waitingOut } = progress;
  if (ending.how === 'idle' && waitingOut) return waitingOut;
  if (ending.how === 'not-started' && ending.code === 'ENOENT') {
    return lasting(
      `${cli.title} is not installed: there is no \`${cli.name}\` on the PATH. ` +
        `Install it with \`npm install -g ${TESTED_VERSIONS[cli.name].package}\`, or choose another backend.`,
    );
  }
  const fault = endingFault(cli.title, ending, turn.idleMs);
  // What a CLI says about being stopped is only an echo of why it was stopped.
  if (ending.how === 'idle' || (ending.how === 'aborted' && turn.signal.aborted)) return fault;
  if (outcome && 'fault' in outcome) return outcome.fault;
  // A CLI that crashed in mid-turn may do better next time. One that refused to begin will refuse again.
  return cli.explain(ending.stderrTail, turn) ?? (id ? { ...fault, kind: 'passing' } : fault);
}

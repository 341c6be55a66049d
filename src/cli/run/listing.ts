import { formatDuration } from '../../base/duration.js';
import type { Ray } from '../../runner/ray.js';
import type { AgentView, RunView } from '../../runner/views/schemas/status.js';
import { askText } from '../ask-text.js';
import { hint } from '../hint.js';
import { formatUsd, print, printable, printJson, printTable } from '../output.js';
import type { RunFlags } from './flags.js';

/** `--status`, `--list` and `--recover`. */
export async function showRuns(ray: Ray, flags: RunFlags): Promise<void> {
  const { status, recover, json } = flags;
  if (status !== undefined) return showStatus(ray, status, flags);
  const runs = (await ray.list()).filter(
    (run) => !recover || (run.status !== 'completed' && run.status !== 'cancelled'),
  );
  if (json) printJson(runs);
  else printTable(runs.map((run) => [run.run_id]));
}

async function showStatus(ray: Ray, runId: string, flags: RunFlags): Promise<void> {
  const [run, asks, active] = [await ray.inspect(runId), await ray.asks(runId), await ray.engine.isActive(runId)];
  if (flags.json) return printJson({ ...run, active, asks });
  const { steps = 0, tokens = 0, work_seconds: worked = 0, limits = {} } = run;
  const time = (seconds: number): string => formatDuration(seconds * 1000);
  printTable([
    ['Run', run.run_id],
    ['Workflow', run.workflow_id],
    ['Status', statusText(run, active, flags)],
    ['Started', run.started_at],
    ['Cost', formatUsd(run.cost_usd) + (run.budget_usd > 0 ? ` of ${formatUsd(run.budget_usd)}` : '')],
    ...usageRow('Steps', steps, limits.steps),
    ...usageRow('Work', worked, limits.time_seconds, time),
    ...usageRow('Tokens', tokens, limits.tokens),
    ...run.agents.map((agent) => ['Agent', `${agent.id}: ${agent.status} at ${agent.current_state}${waitText(agent)}`]),
    ...asks.map((ask) => ['Ask', `${ask.ask_id}: ${askText(ask, 200)}`]),
  ]);
  if (run.error) print(printable(`\n${run.error.message}`));
  if (run.result !== undefined) print(printable(`\n${run.result}`));
}

function statusText({ run_id, status, paused, agents }: RunView, active: boolean, flags: RunFlags): string {
  const goOn = `go on with: ${hint(`--resume ${run_id}`, flags)}`;
  if (paused) return `${status === 'asking' ? 'asking, and ' : ''}paused; ${goOn}`;
  if (status !== 'running') return status;
  const has = (...wanted: AgentView['status'][]): boolean => agents.some((agent) => wanted.includes(agent.status));
  if (!has('waiting') || has('ready', 'running')) return active ? status : `interrupted; ${goOn}`;
  const isUnattended = !active && agents.some((agent) => agent.waiting_until);
  return isUnattended ? `waiting; unless ray serve fires its timers, ${goOn}` : 'waiting';
}

function usageRow(label: string, used: number, limit = 0, format: (amount: number) => string = String): string[][] {
  return used || limit ? [[label, format(used) + (limit ? ` of ${format(limit)}` : '')]] : [];
}

function waitText({ waiting_for: reason, waiting_event: event, waiting_until: until }: AgentView): string {
  const what = {
    time: '',
    event: ` for the event ${event}`,
    retry: ' to try again',
    'back-off': ' to try again',
    'usage-limit': ' for a usage limit to lift',
  }[reason ?? 'time'];
  return what || until ? `,${what}${until ? ` until ${until}` : ''}` : '';
}

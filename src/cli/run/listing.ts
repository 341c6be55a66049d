import type { Ray } from '../../runner/ray.js';
import { askText } from '../ask-text.js';
import { formatUsd, print, printable, printJson, printTable } from '../output.js';
import type { RunFlags } from './flags.js';

/** `--status`, `--list` and `--recover`. */
export async function showRuns(ray: Ray, { status, recover, json }: RunFlags): Promise<void> {
  if (status !== undefined) return showStatus(ray, status, json);
  const runs = (await ray.list()).filter(
    (run) => !recover || (run.status !== 'completed' && run.status !== 'cancelled'),
  );
  if (json) printJson(runs);
  else printTable(runs.map((run) => [run.run_id]));
}

async function showStatus(ray: Ray, runId: string, json: boolean | undefined): Promise<void> {
  const [run, asks, active] = [await ray.inspect(runId), await ray.asks(runId), await ray.engine.isActive(runId)];
  if (json) return printJson({ ...run, active, asks });
  const interrupted = run.status === 'running' && !active;
  printTable([
    ['Run', run.run_id],
    ['Workflow', run.workflow_id],
    ['Status', interrupted ? `interrupted; go on with: ray --resume ${runId}` : run.status],
    ['Started', run.started_at],
    ['Cost', formatUsd(run.cost_usd) + (run.budget_usd > 0 ? ` of ${formatUsd(run.budget_usd)}` : '')],
    ...run.agents.map((agent) => ['Agent', `${agent.id}: ${agent.status} at ${agent.current_state}`]),
    ...asks.map((ask) => ['Ask', `${ask.ask_id}: ${askText(ask, 200)}`]),
  ]);
  if (run.error) print(printable(`\n${run.error.message}`));
  if (run.result !== undefined) print(printable(`\n${run.result}`));
}

import { formatDuration } from '../../base/duration.js';
import type { JournalEntry } from '../../machine/events.js';
import { agentOf, type Run } from '../../machine/run.js';
import { formatUsd, printable } from '../output.js';

const MAX_ROWS = 12;
const REDRAW_MS = 250;

/** On a terminal, the lines under the log that give each agent's state, time and cost. */
export class StatusLines {
  private readonly agents: Map<string, { since: number; costUsd: number }> = new Map();
  private run: Run | undefined;
  private timer: NodeJS.Timeout | undefined;
  private height = 0;

  update(entry: JournalEntry, run: Run, redraw: boolean): void {
    this.run = run;
    if ('stepId' in entry) {
      const costUsd = (this.agents.get(entry.agentId)?.costUsd ?? 0) + ('costUsd' in entry ? (entry.costUsd ?? 0) : 0);
      this.agents.set(entry.agentId, { since: entry.at, costUsd });
      if (agentOf(run, entry.agentId).status === 'ended') this.agents.delete(entry.agentId);
    }
    this.timer ??= setInterval(() => this.draw(), REDRAW_MS).unref();
    if (redraw) this.draw();
  }

  erase(): void {
    if (this.height > 0) process.stderr.write(`\x1b[${this.height}F\x1b[J`);
    this.height = 0;
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.erase();
  }

  private draw(): void {
    const { run } = this;
    if (!run) return;
    const { rows, columns } = process.stderr;
    const room = Math.max(1, Math.min(MAX_ROWS, (rows || 24) - 3));
    const lines: string[] = [];
    for (const [id, { since, costUsd }] of this.agents) {
      if (lines.length === room) break;
      const { state, status } = agentOf(run, id);
      const time = formatDuration(Math.floor((Date.now() - since) / 1000) * 1000);
      lines.push(`  ${id}  ${state}  ${status}  ${time}  ${formatUsd(costUsd)}`);
    }
    const more = this.agents.size - lines.length;
    const budget = run.settings.budgetUsd > 0 ? ` of ${formatUsd(run.settings.budgetUsd)}` : '';
    lines.push(`  ${more > 0 ? `and ${more} more; ` : ''}${formatUsd(run.costUsd)}${budget}`);
    this.erase();
    // Wrapping is off meanwhile, since a wrapped line would put the count of lines to erase wrong.
    const text = lines
      .map((line) =>
        printable(line)
          .replace(/\s/g, ' ')
          .slice(0, columns || 80),
      )
      .join('\n');
    process.stderr.write(`\x1b[?7l\x1b[2m${text}\x1b[0m\x1b[?7h\n`);
    this.height = lines.length;
  }
}

// What the routines have spent today. It is kept apart from their runs, so that deleting one gives no money back.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { readKept, writeKept } from './records.js';

export interface RunFacts {
  finished: boolean;
  costUsd: number;
}

/** A run that may spend more. */
interface OpenRun {
  runId: string;
  /** How much of it is counted already. */
  costUsd: number;
  retried?: boolean;
}

interface Book {
  day: string;
  spentUsd: number;
  open: OpenRun[];
}

const schema: z.ZodMiniType<Book> = z.object({
  day: z.string(),
  spentUsd: z.number(),
  open: z.array(z.object({ runId: z.string(), costUsd: z.number(), retried: z.optional(z.boolean()) })),
});

export class DailyBudget {
  private readonly file: string;
  private readonly look: (runId: string) => Promise<RunFacts | undefined>;

  constructor(data: string, look: (runId: string) => Promise<RunFacts | undefined>) {
    this.file = join(data, 'routine-budget.json');
    this.look = look;
  }

  /** Counts what a run spends beyond `costUsd`, until it ends. */
  add(run: OpenRun, day: string): void {
    const book = this.read(day);
    if (book.open.some((entry) => entry.runId === run.runId)) return;
    writeKept(this.file, { ...book, open: [...book.open, run] });
  }

  open(): OpenRun[] {
    return readKept(this.file, schema)?.open ?? [];
  }

  /** Counts what the open runs have spent since the last call towards `day`, and returns that day's total. */
  async spent(day: string): Promise<number> {
    const runs = new Map<string, RunFacts | undefined>();
    for (const { runId } of this.read(day).open) runs.set(runId, await this.look(runId));
    const book = this.read(day);
    const before = JSON.stringify(book);
    book.open = book.open.filter((entry) => {
      const run = runs.get(entry.runId);
      if (!run) return !runs.has(entry.runId);
      book.spentUsd += Math.max(0, run.costUsd - entry.costUsd);
      entry.costUsd = Math.max(entry.costUsd, run.costUsd);
      return !run.finished;
    });
    if (JSON.stringify(book) !== before) writeKept(this.file, book);
    // Ten dimes must come to a dollar.
    return Number(book.spentUsd.toFixed(6));
  }

  private read(day: string): Book {
    const book = readKept(this.file, schema);
    return book?.day === day ? book : { day, spentUsd: 0, open: book?.open ?? [] };
  }
}

import type { ActivitySlotInfo, CustomSlotSupplier, SlotPermit } from '@temporalio/worker';

/** Bounds the steps that run at once. Temporal cannot count them itself, since a step outlasts its activity. */
export class Slots {
  private running = 0;
  /** Polls of the common queue, and steps that are here and have no such poll to stand for them. */
  private claims = 0;
  private readonly waiting: Set<() => void> = new Set();

  constructor(private readonly capacity: number) {}

  /** Lets the worker take a new agent from the common queue only while it has room. */
  supplier(): CustomSlotSupplier<ActivitySlotInfo> {
    const tryReserveSlot = (): SlotPermit | null => (this.claims < this.capacity && ++this.claims > 0 ? {} : null);
    return {
      type: 'custom',
      tryReserveSlot,
      reserveSlot: async (_: unknown, signal: AbortSignal): Promise<SlotPermit> => {
        await this.until(() => tryReserveSlot() !== null, signal);
        return {};
      },
      markSlotUsed: (): void => {},
      releaseSlot: (): void => this.unclaim(),
    };
  }

  claim(): void {
    this.claims += 1;
  }

  unclaim(): void {
    this.claims -= 1;
    this.offer();
  }

  /** Runs `work` once fewer than `capacity` others are running. Rejects if `signal` aborts first. */
  async run<Result>(work: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    await this.until(() => this.running < this.capacity && ++this.running > 0, signal);
    try {
      return await work();
    } finally {
      this.running -= 1;
      this.offer();
    }
  }

  /** First come, first served. */
  private async until(take: () => boolean, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (take()) return;
    await new Promise<void>((resolve, reject) => {
      const leave = (): void => {
        this.waiting.delete(attempt);
        signal.removeEventListener('abort', leave);
        if (signal.aborted) reject(signal.reason);
        else resolve();
      };
      const attempt = (): void => (take() ? leave() : undefined);
      this.waiting.add(attempt);
      signal.addEventListener('abort', leave);
    });
  }

  private offer(): void {
    for (const attempt of [...this.waiting]) attempt();
  }
}

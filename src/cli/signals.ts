import { underNohup } from './nohup.js';

export interface Interrupts {
  signal: AbortSignal;
  /** For work that changes no run and may take any time, such as reading stdin or a download: a signal exits at once. */
  idle<Result>(work: Promise<Result>): Promise<Result>;
}

/** Turns the signals that would end ray into an abort, so that it can end its steps first. */
export function catchSignals(beforeExit?: () => void): Interrupts {
  const controller = new AbortController();
  let isIdle = false;
  for (const name of underNohup() ? ['SIGINT', 'SIGTERM'] : ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      if (!isIdle) return controller.abort();
      beforeExit?.();
      process.exit(1);
    });
  }
  return {
    signal: controller.signal,
    idle<Result>(work: Promise<Result>): Promise<Result> {
      isIdle = true;
      return work.finally(() => (isIdle = false));
    },
  };
}

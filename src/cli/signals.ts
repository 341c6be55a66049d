import { underNohup } from './nohup.js';

export interface SignalHandling {
  signal: AbortSignal;
  /** For work that changes no run and may take any time, such as reading stdin or a download: a signal exits at once. */
  exitOnSignal<Result>(work: Promise<Result>): Promise<Result>;
}

/** Turns the signals that would end ray into an abort, so that it can end its steps first. */
export function catchSignals(beforeExit?: () => void): SignalHandling {
  const controller = new AbortController();
  let exitsAtOnce = false;
  for (const name of underNohup() ? ['SIGINT', 'SIGTERM'] : ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      if (!exitsAtOnce) return controller.abort();
      beforeExit?.();
      process.exit(1);
    });
  }
  return {
    signal: controller.signal,
    exitOnSignal<Result>(work: Promise<Result>): Promise<Result> {
      exitsAtOnce = true;
      return work.finally(() => (exitsAtOnce = false));
    },
  };
}

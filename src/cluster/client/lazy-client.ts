import { connect } from 'node:net';
import { Shared } from '../shared.js';
import { type Target, withSdk } from '../target.js';
import type { TemporalClient } from './temporal-client.js';

const DEFAULT_PORT = 7233;
const PROBE_MS = 1000;

/** Connects to Temporal when that is first needed. Temporal's client takes half a second to load, and a reader needs none of it. */
export class LazyClient {
  private pending: Promise<TemporalClient> | undefined;

  /** Rejects if the server cannot be reached. Its namespace is checked before the shared directory is first made. */
  static async open(target: Target, stateDir: string, warn: (message: string) => void): Promise<LazyClient> {
    const make = async (): Promise<TemporalClient> =>
      (await withSdk(() => import('./temporal-client.js'))).TemporalClient.open(target, stateDir, warn);
    const known = Shared.exists(stateDir, target.namespace) && (await isListening(target.address));
    const client = known ? undefined : await make();
    return new LazyClient(new Shared(stateDir, target.namespace), make, client);
  }

  private constructor(
    readonly shared: Shared,
    private readonly make: () => Promise<TemporalClient>,
    client: TemporalClient | undefined,
  ) {
    this.pending = client && Promise.resolve(client);
  }

  get(): Promise<TemporalClient> {
    this.pending ??= this.make().catch((error: unknown) => {
      // A daemon tries again with its next request.
      this.pending = undefined;
      throw error;
    });
    return this.pending;
  }

  async close(): Promise<void> {
    await (await this.pending?.catch(() => undefined))?.close();
  }
}

function isListening(address: string): Promise<boolean> {
  const [, host, port = DEFAULT_PORT] = /^\[?(.+?)\]?(?::(\d+))?$/.exec(address) ?? [];
  const socket = connect({ host, port: Number(port), timeout: PROBE_MS });
  return new Promise<boolean>((resolve) => {
    socket.on('connect', () => resolve(true));
    for (const event of ['error', 'timeout']) socket.on(event, () => resolve(false));
  }).finally(() => socket.destroy());
}

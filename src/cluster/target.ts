import type { ClientConnectConfig } from '@temporalio/envconfig';
import { hasCode, messageOf, RayError } from '../base/error.js';

const PACKAGES: string = ['activity', 'client', 'envconfig', 'worker', 'workflow']
  .map((name) => `@temporalio/${name}@1.24`)
  .join(' ');
const LINKED =
  'A checkout, linked or not, sees no global packages: install them anywhere, and set NODE_PATH to that node_modules.';

/** A Temporal server, and how to talk to it. */
export interface Target {
  address: string;
  namespace: string;
  options: ClientConnectConfig['connectionOptions'];
}

/** Loads a module of ours that needs the optional packages. */
export async function withSdk<Module>(load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (cause) {
    const missing = /'(@temporalio\/[^']+)'/.exec(messageOf(cause))?.[1];
    if (!missing || !hasCode(cause, 'MODULE_NOT_FOUND')) throw cause;
    const wayOut = `Install it beside ray (with -g if ray is global): npm install ${PACKAGES}\n${LINKED}`;
    throw new RayError('unavailable', `--temporal needs the optional package ${missing}. ${wayOut}`, { cause });
  }
}

/** All but the address comes from Temporal's own `TEMPORAL_*` variables and `temporal.toml`. */
export async function findTarget(given: string): Promise<Target> {
  const address = given.trim();
  if (!/^(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?$/i.test(address) || Number(/:(\d+)$/.exec(address)?.[1]) > 65_535) {
    const wayOut = 'Give HOST:PORT, such as localhost:7233, with no scheme. TEMPORAL_TLS=true turns on TLS.';
    throw new RayError('usage', `${JSON.stringify(given)} is not the address of a Temporal server. ${wayOut}`);
  }
  const { loadClientConnectConfig } = await withSdk(() => import('@temporalio/envconfig'));
  try {
    const { namespace, connectionOptions } = loadClientConnectConfig();
    return { address, namespace: namespace || 'default', options: { ...connectionOptions, address } };
  } catch (cause) {
    const wayOut = 'Check the TEMPORAL_* variables and temporal.toml.';
    throw new RayError('invalid', `Temporal's settings cannot be read: ${messageOf(cause)}. ${wayOut}`, { cause });
  }
}

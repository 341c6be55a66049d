import { Connection, isGrpcServiceError } from '@temporalio/client';
import { messageOf, RayError } from '../base/error.js';
import type { Target } from './target.js';

const CONNECT_TIMEOUT_MS = 5000;
/** gRPC's status codes. */
const NOT_FOUND = 5;
const DENIED: number[] = [7, 16];

/** Resolves once the server has answered and knows the namespace. */
export async function connect(target: Target): Promise<Connection> {
  const connection = Connection.lazy({ ...target.options, connectTimeout: CONNECT_TIMEOUT_MS });
  const { namespace, address } = target;
  try {
    await connection.ensureConnected();
    await connection.withDeadline(Date.now() + CONNECT_TIMEOUT_MS, () =>
      connection.workflowService.describeNamespace({ namespace }),
    );
    return connection;
  } catch (error) {
    await connection.close();
    if (statusOf(error) !== NOT_FOUND) throw unreachable(target, error);
    const wayOut = 'Create it with "temporal operator namespace create", or set TEMPORAL_NAMESPACE.';
    throw new RayError('not_found', `the Temporal server at ${address} has no namespace ${namespace}. ${wayOut}`);
  }
}

export function unreachable({ address }: Target, cause: unknown, more: string = ''): RayError {
  const wayOut = DENIED.includes(statusOf(cause) ?? 0)
    ? 'Check TEMPORAL_API_KEY and TEMPORAL_NAMESPACE.'
    : 'Check the address and TEMPORAL_TLS, or start one with "temporal server start-dev".';
  const detail = messageOf(cause instanceof Error ? (cause.cause ?? cause) : cause);
  const message = `cannot use the Temporal server at ${address} (${detail}). ${wayOut} ${more}`;
  return new RayError('unavailable', message.trim(), { cause });
}

export function statusOf(error: unknown): number | undefined {
  if (isGrpcServiceError(error)) return error.code;
  return error instanceof Error ? statusOf(error.cause) : undefined;
}

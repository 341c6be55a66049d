import { ActivityFailure, proxyActivities, TimeoutFailure, workflowInfo } from '@temporalio/workflow';
import type { StepRequest } from '../../machine/step.js';
import { type Host, type StepActivities, stepQueueOf } from '../contract.js';

/** A start returns within a second, so this much silence means that its worker is gone. */
const START_TIMEOUT_MS = 20_000;

/** On the agent's own worker, or else on whichever has room. */
export function startOn(home: Host | undefined, request: StepRequest): ReturnType<StepActivities['startStep']> {
  return proxyActivities<StepActivities>({
    taskQueue: home?.host ?? stepQueueOf(workflowInfo().taskQueue),
    scheduleToStartTimeout: home?.patienceMs,
    startToCloseTimeout: START_TIMEOUT_MS,
    // Only the machine runs a step again.
    retry: { maximumAttempts: 1 },
    // A start that a worker has already taken must still say where its step is.
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    summary: `${request.agentId} ${request.state}`.slice(0, 100),
  }).startStep(request);
}

/** These are safe to repeat, which carries them over a restart of the server. A dead worker never takes the retry. */
export function onHost({ host, patienceMs }: Host): Omit<StepActivities, 'startStep'> {
  return proxyActivities<StepActivities>({
    taskQueue: host,
    heartbeatTimeout: patienceMs / 2,
    scheduleToStartTimeout: patienceMs / 2,
    startToCloseTimeout: '2m',
    retry: { maximumAttempts: 3, initialInterval: 100 },
  });
}

export function wasNeverTaken(error: unknown): boolean {
  const cause = error instanceof ActivityFailure ? error.cause : undefined;
  return cause instanceof TimeoutFailure && cause.timeoutType === 'SCHEDULE_TO_START';
}

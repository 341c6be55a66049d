// Hands the machine what a state says about entering it and about its failure, with the states that it names looked up.
import { attempt, messageOf, RayError } from '../../base/error.js';
import type { FailurePolicy } from '../../machine/agent.js';
import { outcomeOnEntry } from '../../machine/entry.js';
import type { StepOutcome } from '../../machine/step.js';
import type { Text } from '../../machine/text.js';
import { findState } from '../../workflow/scope/targets.js';
import { type Step, type StepContext, WINDOWS } from '../context.js';

const STDOUT_TAIL_CHARS = 8000;

export function policyOf(step: Step): FailurePolicy | undefined {
  const { retries, retryDelayMs, onError } = step.settings;
  const usual = find(step, step.scope.manifest().onError);
  // The manifest's handler would otherwise catch its own failure for ever.
  const workflow = usual === step.request.state ? undefined : usual;
  return retries || onError || workflow ? { retries, retryDelayMs, own: find(step, onError), workflow } : undefined;
}

export function outcomeBeforeRunning(step: Step, policy: FailurePolicy | undefined): StepOutcome | undefined {
  const { request, context, settings, input } = step;
  const { maxVisits, onLimit, wait } = settings;
  if (maxVisits === undefined && !wait) return undefined;
  const flow = {
    maxVisits,
    onLimit: find(step, onLimit),
    wait: wait && { ...wait, timeoutNext: find(step, wait.timeoutNext) },
  };
  const stored = (): Text | undefined => (input === undefined ? undefined : context.blobs.putText(input));
  return outcomeOnEntry(request, flow, {
    handlers: policy && { own: policy.own, workflow: policy.workflow },
    input: stored,
  });
}

/** Adds the text that an `on_error` state gets. The message already has the cause, the exit code and the end of stderr. */
export function withReport(outcome: StepOutcome, { blobs, secrets }: StepContext): StepOutcome {
  if (outcome.type !== 'failed') return outcome;
  const { fault, record } = outcome;
  const report = attempt(() => {
    const output = secrets.mask(blobs.getText(record.output ?? ''));
    const tail = output
      .trimEnd()
      .slice(-STDOUT_TAIL_CHARS)
      .replace(/^\p{Cs}/u, '');
    return blobs.putText(
      tail ? `${fault.message}\nThe end of its ${record.backend ? 'reply' : 'stdout'}:\n${tail}` : fault.message,
    );
  });
  return { ...outcome, fault: { ...fault, report } };
}

function find({ scope, request }: Step, name: string | undefined): string | undefined {
  try {
    return name === undefined ? undefined : findState(scope, name, WINDOWS);
  } catch (cause) {
    throw new RayError('invalid', `${scope.describe(request.state)}: ${messageOf(cause)}`, { cause });
  }
}

import type { StepFault, StepOutcome, StepRecord } from '../machine/step.js';

export function failed(fault: StepFault, record: StepRecord = {}): StepOutcome & { type: 'failed' } {
  return { type: 'failed', fault, record };
}

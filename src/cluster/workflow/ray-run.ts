// Runs inside Temporal's sandbox. A change must still replay the histories in test/cluster/histories/.
import { allHandlersFinished, condition, continueAsNew, defineUpdate, setHandler } from '@temporalio/workflow';
import { type Order, type Reply, UPDATE } from '../contract.js';
import { type Carry, Execution, loadCarry } from './execution.js';

/** One run, for as long as it works or asks. Once it has ended or was halted, a further order starts this again. */
export async function rayRun(runId: string, carry?: Carry): Promise<void> {
  const loading = Promise.resolve(carry ?? loadCarry(runId)).then((loaded) => new Execution(loaded));
  setHandler(defineUpdate<Reply, [Order]>(UPDATE), async (order: Order): Promise<Reply> => (await loading).take(order));
  const execution = await loading;
  const due = (): boolean => allHandlersFinished() && (execution.isOver() || execution.canHandOver());
  // Nothing is awaited between the last look and the end, so no answer can slip in and be lost.
  do await Promise.race([condition(due), execution.fault]);
  while (!due());
  if (!execution.isOver()) await continueAsNew<typeof rayRun>(runId, execution.carry());
}

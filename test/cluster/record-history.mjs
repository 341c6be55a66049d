// Prints a run's Temporal history as replay.test.ts reads it: one execution a line, oldest first.
//   node test/cluster/record-history.mjs HOST:PORT TEMPORAL_WORKFLOW_ID > test/cluster/histories/NAME.base64
// A history holds paths, and the names of the host and the user, so make the run under neutral ones.
import { Client, Connection } from '@temporalio/client';
import proto from '@temporalio/proto';

const [address, workflowId] = process.argv.slice(2);
const connection = await Connection.connect({ address });
const { workflow } = new Client({ connection });
const lines = [];
for (let execution; execution !== ''; ) {
  const history = await workflow.getHandle(workflowId, execution).fetchHistory();
  lines.unshift(Buffer.from(proto.temporal.api.history.v1.History.encode(history).finish()).toString('base64'));
  execution = history.events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId ?? '';
}
await connection.close();
console.log(lines.join('\n'));

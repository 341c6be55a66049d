import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { startDaemon } from '../support/daemon.js';
import { rayBin, Sandbox } from '../support/sandbox.js';

export const SHIP = {
  'ship/workflow.yaml': 'description: Ships a version.\ninput: { mode: required, label: Version }',
  'ship/1_ASK.sh': 'echo "<print>built</print><ask options=\\"yes,no\\">Ship $RAYMOND_INPUT?</ask>"',
  'ship/2_ASK.sh': 'echo "$RAYMOND_INPUT" >> answers; echo "<ask>Why?</ask>"',
  'ship/3_END.sh': 'echo "because [$RAYMOND_INPUT]"',
};

export interface Setup {
  transport?: string;
  era?: string;
  files?: Record<string, string>;
  args?: string[];
  /** With it the client has forms. */
  // biome-ignore lint/suspicious/noExplicitAny: tests assert on whatever was sent
  onForm?: (form: any) => any;
}

/** The SDK's client, connected to `ray mcp` or to the daemon of a new sandbox. */
export async function connect({ transport = 'stdio', era = 'legacy', files, args = [], onForm }: Setup = {}) {
  const box = new Sandbox({ ...SHIP, ...files });
  const client = new Client(
    { name: 'tester', version: '1' },
    {
      capabilities: onForm ? { elicitation: {} } : {},
      versionNegotiation: { mode: era === 'legacy' ? era : { pin: era } },
    },
  );
  if (onForm) client.setRequestHandler('elicitation/create', ({ params }) => onForm(params));
  const command = { command: process.execPath, args: [rayBin, 'mcp', ...args], cwd: box.project, env: box.env };
  await client.connect(
    transport === 'stdio'
      ? new StdioClientTransport({ ...command, stderr: 'ignore' })
      : new StreamableHTTPClientTransport(new URL('/mcp', (await startDaemon(box, ['--root', '.'])).url)),
  );
  onTestFinished(() => client.close());
  const call = async (name: string, given = {}, options = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: given }, options);
    return { ...JSON.parse(content[0].text), isError };
  };
  const history = async (runId: string) => (await box.ray(['history', runId])).stdout;
  return { box, client, call, history };
}

export const accept = (content: object) => ({ action: 'accept', content });

import { describe, expect, onTestFinished, test } from 'vitest';
import { exists } from '../../src/process/identity.js';
import { endTree } from '../../src/process/tree.js';
import { program } from '../support/programs.js';
import { rayBin, Sandbox } from '../support/sandbox.js';
import { waitFor } from '../support/workflows.js';

const tmux = program('tmux');
const RAY = `node '${rayBin}'`;

/** Types `line` into a shell on a real terminal, and closes the terminal once a step runs. */
async function closeTerminalDuring(line: string) {
  const box = new Sandbox({
    'w/1_WAIT.sh': `echo $PPID > pid\n${waitFor('go')}`,
    'w/workflow.yaml': 'name: w',
    'w/2_END.sh': 'touch ended',
  });
  const terminal = (...args: string[]) => box.start(tmux, ['-S', box.path('tmux'), ...args]).exit;
  onTestFinished(() => endTree({ mark: `HOME=${box.home}\0`, leaders: [] }));
  const shell = Number((await terminal('new-session', '-dPF', '#{pane_pid}', 'bash', '--norc')).stdout);
  await terminal('send-keys', line, 'Enter');
  await expect.poll(() => box.exists('pid') && box.read('pid')).toMatch(/\d\n/);
  await terminal('kill-server');
  await expect.poll(() => exists(shell)).toBe(false);
  return box;
}

describe.skipIf(!tmux)('when the terminal closes', () => {
  test.each([
    `nohup ${RAY} w &`,
    `nohup ${RAY} w | cat`,
    `nohup ${RAY} serve --port 0 --root . --launch w &`,
    `nohup bash -c "exec ${RAY} w" &`,
  ])('a run goes on under nohup: %#', async (line) => {
    const box = await closeTerminalDuring(line);
    box.write({ go: '' });
    await expect.poll(() => box.exists('ended')).toBe(true);
  });

  test('a run without nohup is interrupted, even with its output in a file', async () => {
    const box = await closeTerminalDuring(`${RAY} w > log 2>&1 &`);
    await expect.poll(() => box.read('log')).toContain('interrupted');
  });
});

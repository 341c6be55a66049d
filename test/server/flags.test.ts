import { expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { startDaemon } from '../support/daemon.js';
import { startModelServer } from '../support/model-server.js';
import { Sandbox } from '../support/sandbox.js';
import { asking, flow, serving } from './support.js';

test("the upload flags beat the config's limits, unless they are 0", async () => {
  const { sandbox, daemon } = await serving(
    {
      ...asking('q', 'upload_bucket="true"'),
      '.raymond/config.toml': '[raymond.serve]\nmax_file_size = 100\nmax_total_size = 77',
    },
    ['--max-file-size', '5', '--max-total-size', '0', '--max-file-count', '3'],
  );
  expect((await daemon.ask(await daemon.start('q'))).file_affordance.bucket).toMatchObject({
    max_count: 3,
    max_size_per_file: 5,
    max_total_size: 77,
  });
  expect((await sandbox.ray(['serve', '--max-total-size', '5MB'])).stderr).toContain('whole number');
});

test.each([
  ['--dangerously-skip-permissions', false, true],
  ['--dangerously-skip-permissions=false', true, false],
])("%s beats the config for the daemon's runs", async (flag, configured, allowed) => {
  const model = await startModelServer(({ toolResults }) =>
    toolResults.length === 0 ? { tool: 'Bash', input: { command: `node -e "fs.writeFileSync('ran', '')"` } } : 'Done.',
  );
  const box = new Sandbox({
    ...flow('p', { '1_DO.md': 'Do it.' }),
    '.raymond/config.toml': `[raymond]\ndangerously_skip_permissions = ${configured}`,
  });
  useAgentClis(box, model);
  // Without it, Claude Code refuses the flag to root.
  box.env.IS_SANDBOX = '1';
  const daemon = await startDaemon(box, ['--root', 'flows', flag]);
  await daemon.until(await daemon.start('p'), 'completed');
  expect(box.exists('ran')).toBe(allowed);
});

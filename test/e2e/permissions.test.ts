import { expect, test } from 'vitest';
import { useAgentClis } from '../support/agent-clis.js';
import { type Script, startModelServer } from '../support/model-server.js';
import { Sandbox } from '../support/sandbox.js';
import { expectError, expectResult } from '../support/workflows.js';

async function setUp(settings: string, script: Script) {
  const box = new Sandbox({ 'w/1_A.md': `---\n${settings}\n---\nGo.`, 'a.txt': 'alpha', 'make.sh': 'touch "$1"' });
  const model = await startModelServer(script);
  useAgentClis(box, model);
  return { box, model };
}

const shell = (command: string) => ({ tool: 'Bash', input: { command } });
const calling =
  (...calls): Script =>
  ({ toolResults }) =>
    calls[toolResults.length] ?? 'Done.';

test('read_only lets Claude Code read and not write, even when permissions are skipped', async () => {
  const calls = calling(shell('cat a.txt'), shell('touch b.txt'), shell('echo x > c.txt'), shell('rm a.txt'));
  const { box, model } = await setUp('read_only: true', calls);
  expectResult(await box.ray(['w', '--dangerously-skip-permissions']), 'Done.');
  expect(model.last.toolResults[0]).toBe('alpha');
  expect(model.last.tools.filter((tool) => /^(Read|Edit|Write|NotebookEdit)$/.test(tool))).toEqual(['Read']);
  expect(['a.txt', 'b.txt', 'c.txt'].filter((file) => box.exists(file))).toEqual(['a.txt']);
});

test('a variable chooses the backend, and read_only holds for Codex and pi', async () => {
  const { box, model } = await setUp('read_only: true\nbackend: "{{vars.Who}}"', () => 'Done.');
  expectResult(await box.ray(['w', '--var', 'Who=codex']), 'Done.');
  expect(model.last.raw).toContain('`sandbox_mode` is `read-only`');
  expectResult(await box.ray(['w', '--var', 'Who=', '--backend', 'pi']), 'Done.');
  expect(model.last.tools.toSorted()).toEqual(['find', 'grep', 'ls', 'read']);
  expectError(await box.ray(['w', '--var', 'Who=nobody']), 'no backend named nobody');
});

test('a value in allowed_tools allows that command, and cannot widen the rule', async () => {
  const rules = ['Bash({{vars.plain}})', 'Bash({{vars.star}})', 'Bash({{vars.closing}})', '{{vars.tool}}'];
  const plain = 'sh make.sh one && sh make.sh two,three';
  const calls = calling(shell(plain), shell('sh make.sh other'));
  const { box } = await setUp(`allowed_tools: ${JSON.stringify(rules)}`, calls);
  const values = [`plain=${plain}`, 'star=sh *', 'closing=ls),Bash,Bash(ls', 'tool=Bash'];
  expectResult(await box.ray(['w', ...values.flatMap((value) => ['--var', value])]), 'Done.');
  expect(['one', 'two,three', 'other'].filter((file) => box.exists(file))).toEqual(['one', 'two,three']);
});

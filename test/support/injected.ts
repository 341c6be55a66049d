import { buildSync } from 'esbuild';
import { repository, type Sandbox } from './sandbox.js';

/** In a process of its own: runs `inject`, loads a source file as `subject`, and returns what the body `use` returns. */
export async function runInjected(box: Sandbox, source: string, inject: string, use: string) {
  const outfile = box.path('subject.cjs');
  buildSync({ entryPoints: [source], absWorkingDir: repository, outfile, bundle: true, platform: 'node' });
  const script = `${inject}\nconst subject = require('./subject.cjs');\nconsole.log(JSON.stringify((() => { ${use} })()));`;
  const exit = await box.start(process.execPath, ['-e', script]).exit;
  if (exit.code !== 0) throw new Error(exit.stderr);
  return exit.json;
}

import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { type BundleOptions, bundleWorkflowCode, type WorkflowBundle } from '@temporalio/worker';

type Webpack = Parameters<NonNullable<BundleOptions['webpackConfigHook']>>[0];

/** Joins our workflow to the installed SDK, whose two halves must be of one version. */
export function workflowCode(logger: BundleOptions['logger']): Promise<WorkflowBundle> {
  // Webpack knows nothing of NODE_PATH, so it is told where Node found the package.
  const manifest = createRequire(import.meta.url).resolve('@temporalio/workflow/package.json');
  const webpackConfigHook = (config: Webpack): Webpack => {
    config.resolve?.modules?.push(resolve(manifest, '../../..'));
    return config;
  };
  return bundleWorkflowCode({ workflowsPath: join(import.meta.dirname, 'workflow.js'), logger, webpackConfigHook });
}

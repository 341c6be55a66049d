import { describe } from 'vitest';
import { protocolSuite } from '../e2e/protocol-suite.js';
import { temporal, useCluster } from './rig.js';

describe.skipIf(!temporal)('on Temporal', () => {
  const cluster = useCluster();
  protocolSuite(async (files) => cluster.sandbox(files));
});

import { afterAll, beforeAll, describe } from 'vitest';
import { protocolSuite } from '../e2e/protocol-suite.js';
import { Cluster, temporal } from './rig.js';

describe.skipIf(!temporal)('on Temporal', () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = new Cluster();
    await cluster.start();
    await cluster.worker('a');
  });
  afterAll(() => cluster.stop());

  protocolSuite(async (files) => cluster.sandbox(files));
});

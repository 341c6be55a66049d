import suite from '../vitest.config.js';

export default { test: { ...suite.test, include: ['test/container/*.check.ts'] } };

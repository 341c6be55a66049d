import { BaseSequencer, type TestSpecification } from 'vitest/node';

const SLOW = ['behaviour/', 'cluster/engine', 'cluster/failover', 'agents/pi', 'web/', 'server/', 'agents/'];

/** With no record of an earlier run, Vitest starts with the largest files, and a slow one may end up running alone. */
export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification) =>
      [...SLOW, ''].findIndex((start) => moduleId.includes(`/test/${start}`));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

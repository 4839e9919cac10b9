import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

const TEMP = 'test/support/setup/temp.ts';
const SERIAL = 'test/cluster/**/*.serial.test.ts';

const onCluster = {
  globalSetup: [TEMP, 'test/support/setup/cluster.ts'],
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 200 } },
};

/** They run one after another, in this order. */
const projects: NonNullable<TestProjectInlineConfiguration['test']>[] = [
  { name: 'unit', globalSetup: [TEMP], include: ['test/unit/**/*.test.ts'], testTimeout: 30_000 },
  // These tests mostly wait for the cluster, so more of them than there are cores run at once.
  {
    ...onCluster,
    name: 'cluster',
    include: ['test/cluster/**/*.test.ts'],
    exclude: [SERIAL],
    maxWorkers: 3,
  },
  { ...onCluster, name: 'cluster-serial', include: [SERIAL], fileParallelism: false },
  {
    ...onCluster,
    name: 'editor',
    globalSetup: [...onCluster.globalSetup, 'test/support/setup/editor.ts'],
    include: ['test/editor/**/*.test.ts'],
    fileParallelism: false,
  },
];

export default defineConfig({
  test: {
    projects: projects.map((project, groupOrder) => ({
      test: {
        ...project,
        setupFiles: ['test/support/setup/environment.ts'],
        sequence: { groupOrder },
      },
    })),
  },
});

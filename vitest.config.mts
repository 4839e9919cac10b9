import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

const TEMP = 'test/support/setup/temp.ts';
const serial = (tier: string) => `test/${tier}/**/*.serial.test.ts`;

const onCluster = {
  globalSetup: [TEMP, 'test/support/setup/cluster.ts'],
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 200 } },
};

const inEditor = {
  ...onCluster,
  globalSetup: [...onCluster.globalSetup, 'test/support/setup/editor.ts'],
};

/**
 * They run one after another, in this order. Those that leave a core idle come early, where CI has
 * lint and types to fill it with.
 */
const projects: NonNullable<TestProjectInlineConfiguration['test']>[] = [
  { name: 'unit', globalSetup: [TEMP], include: ['test/unit/**/*.test.ts'], testTimeout: 30_000 },
  { ...inEditor, name: 'editor-serial', include: [serial('editor')], fileParallelism: false },
  { ...onCluster, name: 'cluster-serial', include: [serial('cluster')], fileParallelism: false },
  {
    name: 'windows',
    globalSetup: [...onCluster.globalSetup, 'test/support/setup/windows.ts'],
    include: ['test/windows/*.test.ts'],
  },
  // These tests mostly wait for the cluster, so more of them than there are cores run at once.
  {
    ...onCluster,
    name: 'cluster',
    include: ['test/cluster/**/*.test.ts'],
    exclude: [serial('cluster')],
    maxWorkers: 3,
  },
  {
    ...inEditor,
    name: 'editor',
    include: ['test/editor/**/*.test.ts'],
    exclude: [serial('editor')],
    maxWorkers: 2,
  },
];

export default defineConfig({
  test: {
    projects: projects.map((project, groupOrder) => ({
      test: {
        ...project,
        setupFiles: ['test/support/setup/environment.ts'],
        // Loading the core or Playwright anew for each file would take longer than many files' tests do.
        isolate: false,
        // A run of one file would spend most of its time on compiling the core.
        experimental: { fsModuleCache: true, fsModuleCachePath: 'out/vitest' },
        sequence: { groupOrder },
      },
    })),
  },
});

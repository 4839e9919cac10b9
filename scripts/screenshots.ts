/** Remakes the manual's pictures. They are steps of tests, so they show what really runs. */
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ROOT } from './machine/paths';
import { main, run } from './machine/processes';

/** For each test file, the screenshots that are kept. */
const PICTURES = {
  'story.serial': ['story-add-cluster', 'story-logs', 'story-patch'],
  'rollouts.serial': ['drain-preview', 'history'],
  overview: ['needs-attention'],
  table: ['table', 'table-clusters'],
  'overview-page': ['overview-cluster'],
  around: ['timeline', 'map'],
  review: ['review', 'review-stuck'],
  applications: ['application-prune', 'helm-upgrade'],
  agents: ['agent-review'],
  charts: ['chart'],
  debugging: ['breakpoint'],
  day: ['day-file'],
  health: ['health-diagnosis'],
  manifests: ['manifests-template'],
  'own-commands': ['actions', 'permissions', 'volume'],
  'local-run': ['environment', 'local-run'],
  sync: ['sync'],
  safety: ['undo'],
  tree: ['tree'],
};

main(async () => {
  await run(process.execPath, [
    join(ROOT, 'node_modules/vitest/vitest.mjs'),
    'run',
    ...Object.keys(PICTURES).map((name) => `test/editor/${name}.test.ts`),
  ]);
  for (const name of Object.values(PICTURES).flat()) {
    await copyFile(
      join(ROOT, 'test-results', `${name}.png`),
      join(ROOT, 'docs/images', `${name.replace(/^(story|day|health|manifests)-/, '')}.png`),
    );
  }
});

import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support';
import { useEditor } from '../support/editor';
import { failureOf } from '../support/ops';

const extensions = tempFolder();
const editor = useEditor(() => {
  const filter = (path) => !path.endsWith('/extensions.json');
  cpSync(process.env.KUBEOPS_TEST_EXTENSIONS, extensions, { recursive: true, filter });
  return { extensions };
});

/** As "Apply Extension to all Profiles" does. */
function shareExtensions() {
  const index = join(extensions, 'extensions.json');
  const installed = JSON.parse(readFileSync(index, 'utf8'));
  const metadata = { isApplicationScoped: true };
  writeFileSync(index, JSON.stringify(installed.map((each) => ({ ...each, metadata }))));
}

test('what is set for all profiles holds in a profile that has settings of its own', async () => {
  const shared = {
    'kubeops.protection': 'readOnly',
    'kubeops.clusters': { everywhere: { context: 'none' } },
  };
  for (const [key, value] of Object.entries(shared)) await editor.setSetting(key, value);
  await editor.setSetting('workbench.settings.applyToAllProfiles', Object.keys(shared));
  shareExtensions();
  await editor.switchToNewProfile({ 'kubeops.namespace': 'own' });
  const own = await editor.evaluate(({ workspace }) =>
    workspace.getConfiguration('kubeops').get('namespace'),
  );
  expect(own).toBe('own');

  expect(await editor.command('kubeops.listClusters', {})).toContain('everywhere');
  const refused = await failureOf(editor.command('kubeops.exec', { name: 'web', command: 'true' }));
  expect(refused.code).toBe('Protected');
});

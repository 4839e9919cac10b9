import { installEditor } from '../../../scripts/editor/browser';
import { packageExtension } from '../../../scripts/editor/vsix';
import { installWithBridge } from '../../../scripts/editor/window';
import { tempFolder } from '../files';

/** Packages the extension and installs it, once for the whole run. */
export default async function setup() {
  if (process.env.KUBEOPS_TEST_EXTENSIONS) return;
  await installEditor();
  process.env.KUBEOPS_TEST_EXTENSIONS = await installWithBridge(
    await packageExtension(tempFolder()),
    tempFolder(),
  );
}

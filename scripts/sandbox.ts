import { join } from 'node:path';
import { interruption, main, whenAborted } from './machine/processes';
import { KUBERNETES, prefixOf } from './machine/programs';
import { startSandbox } from './sandbox/index';

main(async () => {
  const interrupted = interruption();
  const sandbox = await startSandbox();
  console.log(`
The sandbox is ready. In another terminal, the first line makes tests reuse it, and the others give you kubectl:

  export KUBEOPS_SANDBOX=${sandbox.folder}
  export KUBECONFIG=${sandbox.kubeconfig}
  export PATH=${join(prefixOf(KUBERNETES), 'bin')}:$PATH

Ctrl-C removes it.`);
  await whenAborted(interrupted);
  await sandbox.stop();
});

// Runs before each test file, so that nothing under test can find the user's own clusters.
import { devNull } from 'node:os';

for (const name of Object.keys(process.env)) {
  if (/^(K8S_AUTH_|KUBE_CONFIG_PATH$|KUBERNETES_SERVICE_|(https?|all|no)_proxy$)/i.test(name)) {
    delete process.env[name];
  }
}
process.env.KUBECONFIG = devNull;

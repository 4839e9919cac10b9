import { pickNamespace } from '../../editor/connection/namespaces';
import { podSetting } from '../../editor/pods/settings';
import { PodTerminals } from '../../editor/pods/terminal';
import { answersTo } from '../../editor/ui/answers';
import { offering, runInteractively } from '../../editor/ui/notify';
import { hasCode, NODE, NODE_SHELL, planNodeShell, startDebugShell } from '../../ops';
import {
  boolean,
  command,
  defaultNamespace,
  onRows,
  optional,
  reading,
  targetParam,
  text,
} from '../framework';
import { helperImage, helperTimeout, IMAGE_HINT, startHelperPod } from '../pods/helper-pod';

export const nodeShell = command({
  id: 'nodeShell',
  title: 'Open Node Shell…',
  icon: 'terminal',
  summary:
    'Opens a root shell on a node through a helper pod. The pod is deleted when the terminal closes.',
  returns: 'an Outcome for the pod',
  effect: 'access',
  rowKeys: ['t'],
  menus: onRows({ kinds: [NODE], section: 'access', order: 1, more: true }),
  params: {
    target: targetParam({ kinds: [NODE] }),
    given: optional('namespace', text, "Where the pod goes. Default: the cluster's namespace."),
    image: helperImage,
    privileged: optional(
      'privileged',
      boolean,
      'Default: the setting `kubeops.nodeShell.privileged`.',
    ),
    timeout: helperTimeout,
  },
  run: async (values, call) => {
    const { target, given, image, timeout } = values;
    const { privileged = podSetting('nodeShell.privileged') } = values;
    const { cluster, ref } = target;
    const { services, title, interactive } = call;
    const answers = answersTo(services, 'node shell', cluster.alias);
    const earlier = interactive ? answers.earlier[0]?.text : undefined;
    const namespace = given ?? earlier ?? defaultNamespace(cluster);
    const planned = await reading(call, target, (cluster, ref, signal) =>
      planNodeShell(cluster, ref, { image, namespace, privileged }, signal),
    );
    const elsewhere = async () => {
      const namespace = await pickNamespace(services, cluster, title);
      await runInteractively('nodeShell', {
        ...ref,
        cluster: cluster.key,
        namespace,
        image,
        privileged,
      });
    };
    const starting = { action: 'Open Shell', timeout, hint: IMAGE_HINT };
    const pod = await startHelperPod(call, planned, starting).catch((error: unknown) => {
      // Pod Security and RBAC allow such a pod in few namespaces.
      const isRefused = hasCode(error, 'Forbidden', 'NotFound');
      throw isRefused ? offering(error, { 'Use Another Namespace…': elsewhere }) : error;
    });
    await services.use(PodTerminals).open(pod.entry, {
      start: (signal) => startDebugShell(pod.entry, signal, NODE_SHELL),
      holds: pod,
    });
    if (interactive) await answers.note({ text: namespace });
    return pod.outcome;
  },
});

/** Each step is ticked off by the command of its button, and shows `media/walkthrough/<id>.md`. */
function step(id: string, title: string, text: string, button: string, command: string) {
  return {
    id,
    title,
    description: `${text}\n[${button}](command:${command})`,
    media: { markdown: `media/walkthrough/${id}.md` },
    completionEvents: [`onCommand:${command}`],
  };
}

export const walkthrough = {
  id: 'start',
  title: 'Get Started with Kube Ops',
  description: 'See your clusters, change them with a preview, and take a change back.',
  steps: [
    step(
      'connect',
      'See your clusters',
      'The contexts of your kubeconfig are already there.',
      'Open the Clusters View',
      'workbench.view.extension.kubeops',
    ),
    step(
      'protect',
      'Protect production',
      'Make a cluster ask first, or refuse every change.',
      'Protect Cluster',
      'kubeops.protectCluster',
    ),
    step(
      'apply',
      'Apply a manifest',
      'You see the diff before anything is written.',
      'Apply Manifest',
      'kubeops.apply',
    ),
    step(
      'inspect',
      'Look inside',
      'Follow all pods of a workload in one view.',
      'Show Logs',
      'kubeops.showLogs',
    ),
    step(
      'undo',
      'Take it back',
      'Every change that you make is in the Changes view.',
      'Undo Change',
      'kubeops.undo',
    ),
  ],
};

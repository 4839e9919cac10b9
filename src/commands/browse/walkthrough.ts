import * as vscode from 'vscode';
import { command } from '../framework';

/** Each step is ticked off by the command of its button, and shows `media/walkthrough/<id>.md`. */
function step(id: string, title: string, text: string, button: string, target: string) {
  return {
    id,
    title,
    description: `${text}\n[${button}](command:${target})`,
    media: { markdown: `media/walkthrough/${id}.md` },
    completionEvents: [`onCommand:${target}`],
  };
}

export const walkthrough = {
  id: 'start',
  title: 'Get Started with Kube Ops',
  description: 'Find what is wrong, learn why, review a fix, and undo it.',
  steps: [
    step(
      'connect',
      'See your clusters',
      'The contexts of your kubeconfig are already listed. Expand one to connect.',
      'Open the Clusters View',
      'workbench.view.extension.kubeops',
    ),
    step(
      'problems',
      'Find what is wrong',
      'Needs Attention has one row for each cause. Click a row to learn why.',
      'Find Problems',
      'kubeops.findProblems',
    ),
    step(
      'inspect',
      'Look inside',
      'Follow the logs of all pods of a workload in one view.',
      'Show Logs',
      'kubeops.showLogs',
    ),
    step(
      'apply',
      'Fix the file, and apply it',
      'A review shows what will change before anything is written.',
      'Apply Manifest',
      'kubeops.apply',
    ),
    step(
      'undo',
      'Undo a change',
      'Every change that you make is in the Changes view.',
      'Undo Change',
      'kubeops.undo',
    ),
    // It comes last, because a read-only cluster would refuse the steps above.
    step(
      'protect',
      'Protect production',
      'Make a cluster ask first, or refuse every change.',
      'Protect Cluster',
      'kubeops.protectCluster',
    ),
  ],
};

export const getStarted = command({
  id: 'getStarted',
  title: 'Get Started',
  summary: 'Opens the walkthrough.',
  effect: 'read',
  params: {},
  run: async (_values, { services }) => {
    const id = `${services.context.extension.id}#${walkthrough.id}`;
    // VS Code loads walkthroughs on first use, and would show its own meanwhile. Asking for a step
    // that does not exist makes it load them, and changes nothing.
    await vscode.commands
      .executeCommand('welcome.markStepIncomplete', `${id}#none`)
      .then(undefined, () => undefined);
    await vscode.commands.executeCommand('workbench.action.openWalkthrough', id);
  },
});

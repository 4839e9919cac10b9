import { planUndoOfCommit, planUninstall, planUpgrade, recall, requireEntry } from '../../src/ops';
import { tempFolder } from './files';
import { journalled } from './journal';
import { freshNamespace } from './namespaces';
import { signal } from './ops';

/** A chart named `notes` with a template for each object or text. */
export function chartOf(templates, files = {}) {
  const texts = templates.map((each) => (typeof each === 'string' ? each : JSON.stringify(each)));
  return tempFolder({
    'Chart.yaml': 'apiVersion: v2\nname: notes\nversion: 1.2.3\n',
    ...Object.fromEntries(texts.map((text, index) => [`templates/${index}.yaml`, text])),
    ...files,
  });
}

export function asHook(object, events, policy?) {
  const annotations = {
    'helm.sh/hook': events,
    ...(policy && { 'helm.sh/hook-delete-policy': policy }),
  };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

export const actionsOf = (outcomes) =>
  Object.fromEntries(outcomes.map(({ ref, action }) => [ref.name, action]));

/** The verbs of a release `notes`, in a namespace and with a journal of its own. */
export async function releaseFor(context, cluster, helm) {
  const { name: namespace, kubectl } = await freshNamespace(context, 'helm');
  const window = journalled(cluster, namespace);
  const program = { program: helm.program, trusted: true };
  const target = { cluster, helm: program, name: 'notes', namespace };
  /** Takes the outcomes of the change, or else undoes the latest. */
  async function planUndo(outcomes?, options = {}) {
    const id =
      outcomes?.find((each) => each.changeId).changeId ?? (await window.journal.entries())[0].id;
    const past = await recall(window.journal, await requireEntry(window.journal, id), cluster);
    return planUndoOfCommit(cluster, past, { ...options, helm: program }, signal);
  }
  return {
    ...{ namespace, kubectl, window, target },
    upgrade: (options, how = {}) => window.commit(planUpgrade(target, options, signal), how),
    uninstall: (options = {}) => window.commit(planUninstall(target, options, signal)),
    planUndo,
    undo: (outcomes?, options = {}) =>
      window.commit(planUndo(outcomes, options), { origin: 'undo' }),
    look: async () => (await kubectl.get('configmap', 'look')).data,
    history: async () =>
      (await helm.json(namespace, 'history', 'notes')).map(({ status }) => status),
  };
}

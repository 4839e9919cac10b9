import { figureTable } from '../report';
import { repeat, type Scenario } from '../scenario';
import { collection, createNamespace, deployment, numbered } from '../tools/fixtures';
import { webview } from '../tools/webviews';

declare function requestAnimationFrame(callback: () => void): void;

/** Runs in the page. Gives the time of the first frame that has an object's name and its verdict. */
function shownAt(body: { textContent: string }, name: string): Promise<number> {
  return new Promise((resolve) => {
    const look = () => {
      const text = body.textContent.trimStart();
      if (text.startsWith(name) && text.includes('Scaled to zero.')) resolve(Date.now());
      else requestAnimationFrame(look);
    };
    look();
  });
}

export const pages: Scenario = async ({ api, editor, runs }) => {
  const namespace = await createNamespace(api);
  const names = numbered('web', runs + 1);
  await api.create(
    collection(namespace, 'deployments'),
    names.map((name) => deployment(name, 0)),
  );
  const describe = (name: string) =>
    editor.command('kubeops.describe', { kind: 'Deployment', name, namespace });
  const body = webview(editor.page).locator('body');

  await editor.freshWindow();
  const first = names.pop() ?? '';
  await describe(first);
  await body.getByText('Scaled to zero.').waitFor();
  const ours = await repeat(runs, async () => {
    const name = names.pop() ?? '';
    const shown = body.evaluate(shownAt, name);
    const started = Date.now();
    await describe(name);
    return (await shown) - started;
  });
  return figureTable([
    { what: "Show the next object's page, with its verdict", ours, target: { atMost: 150 } },
  ]);
};

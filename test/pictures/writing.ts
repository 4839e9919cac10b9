import { eventually } from '../support/eventually';
import type { Scene, Studio } from './studio';

/** Opens a file with what it renders beside it. */
async function preview({ editor }: Studio, path: string): Promise<void> {
  await editor.command('workbench.action.closeSidebar');
  await editor.documents.open(path);
  await editor.documents.clickCodeLens('Preview');
  await editor.page.locator('.tab', { hasText: '(rendered)' }).waitFor();
  await editor.documents.open(path);
}

export const writing: Record<string, Scene> = {
  async template(studio) {
    await preview(studio, 'board/manifests/board.yaml.j2');
    await studio.editor.page.locator('.view-line', { hasText: /Under\sconstruction/ }).waitFor();
  },

  async chart(studio) {
    const { editor } = studio;
    await preview(studio, 'greeter/templates/greeter.yaml');
    await editor.page.locator('.view-line', { hasText: 'Source:' }).waitFor();
    await editor.documents.replace('.Values.replicas', '.Values.replica');
    await editor.documents.replace('PeriodSeconds', 'PeriodSecond');
    await eventually(async () => (await editor.problems()).length >= 2);
    await editor.documents.waitForLens('Diff Saved Files (in sync)');
    await editor.command('workbench.actions.view.problems');
    await editor.evaluate(({ window, Selection }) => {
      window.activeTextEditor!.selection = new Selection(5, 23, 5, 23);
    });
    await editor.command('workbench.action.focusActiveEditorGroup');
    await editor.command('editor.action.triggerSuggest');
    await editor.page
      .locator('.suggest-widget .monaco-list-row', { hasText: 'greeting' })
      .waitFor();
  },

  // Its warning outlasts the tab, so it comes last.
  async file(studio) {
    const { editor } = studio;
    await editor.command('workbench.action.closeSidebar');
    await editor.documents.open('broken/mailer.yaml');
    await editor.documents.waitForLens('In sync');
    await eventually(async () => (await editor.problems()).length > 0);
    await editor.command('editor.action.marker.next');
    await editor.page.locator('.marker-widget').waitFor();
  },
};

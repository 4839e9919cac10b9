import { eventually } from '../support/eventually';
import { rowOf, workload } from './looking';
import { kubectl } from './shop';
import type { Scene, Studio } from './studio';

async function stopDebugging({ editor }: Studio): Promise<void> {
  await editor.evaluate(({ debug }) => {
    debug.removeBreakpoints(debug.breakpoints);
    return debug.stopDebugging();
  });
  await editor.page.locator('.statusbar.debugging').waitFor({ state: 'detached' });
}

export const developing: Record<string, Scene> = {
  async environment(studio) {
    await studio.editor.tree.menu(rowOf('hello'), 'Develop', 'Show Environment');
    await studio.pageSays(/GREETING has changed.*still Hello/);
  },

  async breakpoint(studio) {
    const { editor } = studio;
    await editor.documents.open('hello/greet.js');
    await editor.evaluate(({ debug, window, Location, Position, SourceBreakpoint }) => {
      const place = new Location(window.activeTextEditor!.document.uri, new Position(6, 0));
      debug.addBreakpoints([new SourceBreakpoint(place)]);
    });
    await editor.tree.menu(rowOf('hello'), 'Develop', 'Attach Debugger');
    await editor.page.locator('.codicon-debug-breakpoint').first().waitFor();
    await editor.tree.expand(rowOf('hello'));
    const paused = editor.page.locator('.debug-top-stack-frame-line');
    // A request that comes before the breakpoint is in place is simply answered.
    await eventually(async () => {
      const request = ['wget', '-qO-', 'http://127.0.0.1:3000/?name=Ada'];
      kubectl('exec', 'deployment/hello', '--', ...request).catch(() => undefined);
      await paused.waitFor({ timeout: 8000 });
    });
    await editor.command('workbench.debug.action.focusRepl');
    await editor.page.locator('.repl-input-wrapper').click();
    await editor.command('workbench.debug.panel.action.clearReplAction');
    const answers = { 'process.env.HOSTNAME': "'hello-", name: "'Ada'", message: "'Hello, Ada!'" };
    for (const [expression, answer] of Object.entries(answers)) {
      await editor.page.keyboard.insertText(expression);
      await editor.command('repl.action.acceptInput');
      await editor.page.locator('.repl', { hasText: answer }).waitFor();
    }
    return async () => {
      await stopDebugging(studio);
      await editor.tree.collapse(rowOf('hello'));
    };
  },

  async 'local-run'(studio) {
    const { editor } = studio;
    await editor.documents.open('.vscode/launch.json');
    await editor.page.keyboard.press('F5');
    await editor.dialog.click('Allow');
    await editor.command('workbench.panel.repl.view.focus');
    const output = editor.page.locator('.repl');
    await output.filter({ hasText: 'listening on' }).waitFor();
    await eventually(() => fetch('http://127.0.0.1:3000/?name=Grace'));
    await output.filter({ hasText: 'Grace' }).waitFor();
    return () => stopDebugging(studio);
  },

  async sync(studio) {
    const where = { source: 'hello', toDirectory: '/app' };
    await studio.run('sync', { ...workload('hello'), ...where });
    await studio.editor.page.getByText('hello: 1 pod in sync').click();
    await studio.pageSays(/differs? from (its|their) image/);
    return () => studio.editor.objectPage.button('Stop Folder Sync').click();
  },
};

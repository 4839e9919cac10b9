import { afterAll, afterEach, beforeAll, type TestContext } from 'vitest';
import { Editor, type EditorOptions } from './editor';

export type { Editor, EditorOptions };

async function photographFailure(editor: Editor, { task }: TestContext): Promise<void> {
  if (task.result?.state !== 'fail') return;
  console.log(`The editor when it failed: ${await editor.screenshot(`failed ${task.name}`)}`);
  console.log('Its notifications:', await editor.notifications.texts());
  await editor.dismissAll();
}

/** One editor for the enclosing file or `describe`. `options` runs after earlier `beforeAll` hooks. */
export function useEditor(
  options: EditorOptions | (() => EditorOptions | Promise<EditorOptions>) = {},
): Editor {
  const editor = new Editor();
  beforeAll(async () => editor.start(typeof options === 'function' ? await options() : options));
  afterEach((context) => photographFailure(editor, context));
  afterAll(() => editor.close());
  return editor;
}

/** An editor for one test, given that test's context. */
export async function startEditor(
  context: TestContext,
  options: EditorOptions = {},
): Promise<Editor> {
  const editor = new Editor();
  context.onTestFinished(() => photographFailure(editor, context).finally(() => editor.close()));
  await editor.start(options);
  return editor;
}

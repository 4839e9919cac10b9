// ops/language on texts, with `¦` for the cursor.
import {
  findingsIn,
  locationAt,
  scanManifests,
  LanguageContext,
  Workspace,
  type Situation,
} from '../../src/ops';

export const FILE = '/project/app.yaml';

type Given = Partial<Situation> & { files?: Record<string, string>; file?: string };

export function atCursor(marked: string): [text: string, offset: number] {
  return [marked.replace('¦', ''), marked.indexOf('¦')];
}

/** `text` is the file `FILE` of a workspace that also has `files`. */
export async function surroundingsFor(text: string, { files, file = FILE, ...more }: Given = {}) {
  const workspace = new Workspace();
  for (const [path, each] of Object.entries({ ...files, [file]: text }))
    await workspace.set(path, each);
  return new LanguageContext({ workspace, role: workspace.roleOf(file), ...more });
}

/** The findings once all answers are in, each with its line, the text it marks and the fixed text. */
export async function check(text: string, given: Given = {}) {
  const source = { text, file: given.file ?? FILE };
  const around = await surroundingsFor(text, given);
  const scanned = await scanManifests(source, new AbortController().signal);
  let findings = await findingsIn(source, scanned, around);
  while (await around.settle()) findings = await findingsIn(source, scanned, around);
  return findings.map(({ start, end, fix, ...rest }) => ({
    ...rest,
    line: locationAt(source, start).line,
    marked: text.slice(start, end),
    fixed: fix && text.slice(0, fix.start) + fix.text + text.slice(fix.end),
  }));
}

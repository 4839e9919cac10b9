import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { isSecret, SECRET, type TypeRef } from '../../ops';
import { FileTargets } from '../manifests/targets';
import { asSegment } from '../ui/text';
import type { Services } from '../window/services';
import { UNTITLED_SECRET_SCHEME } from '../window/subject';
import { DraftSlot } from './drafts';
import { SecretTabs, type TabText } from './secret-tabs';

/** Opens YAML that has no file yet. An untitled tab is always backed up, so a Secret gets another. */
export class NewDocuments extends SecretTabs {
  constructor(services: Services) {
    super(services, UNTITLED_SECRET_SCHEME, (uri) =>
      // Other extensions look for neighbours such as .editorconfig by changing only the path.
      uri.query && uri.path === `/${new URLSearchParams(uri.query).get('name') ?? ''}`
        ? () => untitledSecret(services, uri)
        : undefined,
    );
  }

  async open(type: TypeRef, title: string, content = ''): Promise<vscode.TextDocument> {
    if (!isSecret(type)) return vscode.workspace.openTextDocument({ language: 'yaml', content });
    const name = asSegment(`${title}.yaml`);
    const query = new URLSearchParams({ name, tab: randomUUID() }).toString();
    const uri = vscode.Uri.from({ scheme: UNTITLED_SECRET_SCHEME, path: `/${name}`, query });
    await this.writeFile(uri, Buffer.from(content));
    return vscode.workspace.openTextDocument(uri);
  }
}

async function untitledSecret(services: Services, uri: vscode.Uri): Promise<TabText> {
  const place = { cluster: '', server: '', object: { ...SECRET, name: '' }, key: uri.query };
  const slot = new DraftSlot(services.context, place);
  let content = (await slot.read())?.content ?? Buffer.alloc(0);
  const text = {
    mtime: 0,
    read: () => Promise.resolve(content),
    isDraft: () => Promise.resolve(content.length > 0),
    async write(bytes: Uint8Array) {
      content = Buffer.from(bytes);
      text.mtime = Date.now();
      await slot.write({ content });
    },
    async discard() {
      await Promise.all([slot.clear(), services.use(FileTargets).forget(uri)]);
    },
  };
  return text;
}

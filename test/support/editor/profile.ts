import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Editor } from './editor';

/** Where the profile's folder or the browser's storage holds `value`, as it is or in base64. */
export async function placesHolding(editor: Editor, value: string): Promise<string[]> {
  const places = [...filesUnder(editor.home), ...(await editor.page.evaluate(browserStorage))];
  const forms = [value, ...[0, 1, 2].map((offset) => base64Within(value, offset))];
  return places.filter(([, text]) => forms.some((form) => text.includes(form))).map(([at]) => at);
}

/** The part of the encoding that does not depend on the text around it. */
function base64Within(value: string, offset: number): string {
  return Buffer.from(value.slice(offset)).toString('base64').slice(0, -4);
}

function filesUnder(folder: string): [string, string][] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .flatMap(({ parentPath, name }): [string, string][] => {
      const path = join(parentPath, name);
      try {
        return [[relative(folder, path), readFileSync(path, 'latin1')]];
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
        throw error;
      }
    });
}

async function browserStorage(): Promise<[string, string][]> {
  const result = <T>(request: IDBRequest<T>) =>
    new Promise<T>((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(new Error(request.error?.message));
    });
  const textOf = (value: unknown) =>
    value instanceof Uint8Array ? new TextDecoder().decode(value) : JSON.stringify(value);
  const places: [string, string][] = [['localStorage', JSON.stringify(localStorage)]];
  for (const { name = '' } of await indexedDB.databases()) {
    const database = await result(indexedDB.open(name));
    for (const store of Array.from(database.objectStoreNames)) {
      const values = await result(database.transaction(store).objectStore(store).getAll());
      places.push([`IndexedDB ${name} ${store}`, values.map(textOf).join()]);
    }
    database.close();
  }
  return places;
}

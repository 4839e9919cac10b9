import { unescape } from 'node:querystring';
import { nameKey, namesIgnoreCase } from '../../ops';
import { StoredMap } from './stored';

/** Equal for all spellings of the file URIs in a text. */
export function uriKey(text: string): string {
  if (!namesIgnoreCase()) return text;
  return text.replace(/\bfile:\/\/[^"]*/g, (uri) => nameKey(unescape(uri)));
}

/** Its keys are URIs, or hold one. Each is stored as it was first spelt, and is found by any spelling. */
export class StoredByFile<T> extends StoredMap<T> {
  override get(key: string): T | undefined {
    return super.get(this.#storedAs(key));
  }

  override set(key: string, value: T | undefined): Promise<void> {
    return super.set(this.#storedAs(key), value);
  }

  #storedAs(key: string): string {
    if (!namesIgnoreCase() || super.get(key) !== undefined) return key;
    const wanted = uriKey(key);
    return this.keys().find((each) => uriKey(each) === wanted) ?? key;
  }
}

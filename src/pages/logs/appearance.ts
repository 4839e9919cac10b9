// The display options of the latest log view, with which the next one starts.
import type { Appearance } from '../../../webview/logs/protocol';
import type { Services } from '../../editor/window/services';

const KEY = 'logs.appearance';
const FIRST: Appearance = { timestamps: false, wrap: false, formatJson: true };

export function storedAppearance({ context }: Services): Appearance {
  return context.globalState.get(KEY, FIRST);
}

export function storeAppearance({ context }: Services, appearance: Appearance): Thenable<void> {
  return context.globalState.update(KEY, appearance);
}

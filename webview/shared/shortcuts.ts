interface KeyPress {
  readonly key: string;
  readonly code: string;
  readonly ctrlKey: boolean;
  readonly metaKey: boolean;
  readonly altKey: boolean;
  readonly shiftKey: boolean;
}

/**
 * `Ctrl+c` for a key that is pressed with Ctrl or Cmd, and else the key itself. Ctrl with Alt is AltGr
 * on Windows, which types a character. A letter of another script counts as the Latin one in its place.
 */
export function shortcutOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyPress): string {
  if (!(ctrlKey || metaKey) || altKey) return key;
  const isOtherScript = /^[\p{L}\p{M}]$/u.test(key) && !/\p{Script=Latin}/u.test(key);
  const latin = isOtherScript ? code.replace(/^Key/, '') : key;
  if (latin.length > 1) return `Ctrl+${latin}`;
  // Caps Lock changes no shortcut, but Shift does.
  return `Ctrl+${shiftKey ? latin.toUpperCase() : latin.toLowerCase()}`;
}

/** The editor's Select All would come back after the next letters, and the other two delete a row. */
const EDITING_SHORTCUTS = ['Ctrl+a', 'Ctrl+d', 'Ctrl+Backspace'];

/** Whether a key types or edits text, so that the editor must not get it from a text field. */
export function isForTextFields(press: KeyPress): boolean {
  const isShortcut = press.ctrlKey || press.metaKey || press.altKey || /^F\d+$/.test(press.key);
  return !isShortcut || EDITING_SHORTCUTS.includes(shortcutOf(press));
}

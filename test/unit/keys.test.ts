import { describe, expect, test } from 'vitest';
import manifest from '../../package.json';
import { isForTextFields, shortcutOf } from '../../webview/shared/shortcuts';

/** Each press that starts a command on a system, as its sorted modifiers and its key. */
function pressesOn(system: 'win' | 'mac' | 'linux') {
  return manifest.contributes.keybindings.flatMap((binding) => {
    const keys: string = binding[system] ?? binding.key;
    if (!keys) return [];
    return keys.split(' ').map((press, index) => {
      const parts = press.split('+');
      const [modifiers, key] = [parts.slice(0, -1).sort().join('+'), parts.at(-1)!];
      return { ...binding, press, modifiers, key, isFirst: index === 0 };
    });
  });
}

type Press = ReturnType<typeof pressesOn>[number];
const isCharacter = ({ key }: Press) => key.length === 1 || key === 'space';
const whileTyping = ({ when, isFirst }: Press) => isFirst && !when.includes('!inputFocus');
const among = (presses: string) => (each: Press) => presses.split(' ').includes(each.press);

test.for<[system: 'win' | 'mac' | 'linux', what: string, isWrong: (press: Press) => boolean]>([
  [
    'win',
    'is AltGr with a character',
    (each) => each.modifiers.startsWith('alt+ctrl') && isCharacter(each),
  ],
  ['win', 'opens a menu of the window', (each) => each.modifiers === 'alt' && isCharacter(each)],
  ['win', 'needs the Windows key', ({ modifiers }) => /cmd|meta|win/.test(modifiers)],
  ['win', "is the system's", among('alt+f4 alt+tab ctrl+escape ctrl+shift+0 ctrl+alt+delete')],
  [
    'mac',
    'is Option with a character',
    (each) => /^alt(\+shift)?$/.test(each.modifiers) && isCharacter(each),
  ],
  ['mac', 'moves the cursor in a text', (each) => each.modifiers === 'ctrl' && whileTyping(each)],
  [
    'mac',
    "is the system's",
    among('cmd+h cmd+m cmd+q cmd+space cmd+tab cmd+alt+d cmd+alt+h ctrl+space'),
  ],
  [
    'linux',
    'is a character that someone is typing',
    (each) => /^(shift)?$/.test(each.modifiers) && whileTyping(each),
  ],
  ['linux', 'is punctuation, which each layout has elsewhere', ({ key }) => /^\W$/.test(key)],
])('on %s, no key %s', ([system, , isWrong]) => {
  expect(pressesOn(system).length).toBeGreaterThan(0);
  expect(
    pressesOn(system)
      .filter(isWrong)
      .map(({ command, press }) => `${command}: ${press}`),
  ).toEqual([]);
});

test("what Delete does also has the Finder's key, as a MacBook has no Delete", () => {
  const placesOf = (press: string) =>
    pressesOn('mac')
      .filter(among(press))
      .map(({ command, when }) => [command, when]);
  expect(placesOf('delete')).not.toEqual([]);
  expect(placesOf('cmd+backspace')).toEqual(placesOf('delete'));
});

describe("a page's own shortcuts", () => {
  const PLAIN = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };

  test.for([
    ['Cmd+C', { key: 'c', code: 'KeyC', metaKey: true }, 'Ctrl+c'],
    ['Ctrl+C with Caps Lock', { key: 'C', code: 'KeyC', ctrlKey: true }, 'Ctrl+c'],
    ['Ctrl+Shift+F', { key: 'F', code: 'KeyF', ctrlKey: true, shiftKey: true }, 'Ctrl+F'],
    ['a Russian Ctrl+F', { key: 'а', code: 'KeyF', ctrlKey: true }, 'Ctrl+f'],
    ['a French Ctrl+A', { key: 'a', code: 'KeyQ', ctrlKey: true }, 'Ctrl+a'],
    ['a Polish AltGr+A', { key: 'ą', code: 'KeyA', ctrlKey: true, altKey: true }, 'ą'],
    ['a Brazilian AltGr+Q', { key: '/', code: 'KeyQ', ctrlKey: true, altKey: true }, '/'],
    ['Ctrl+Home', { key: 'Home', code: 'Home', ctrlKey: true }, 'Ctrl+Home'],
  ] as const)('take %s', ([, press, expected]) => {
    expect(shortcutOf({ ...PLAIN, ...press })).toBe(expected);
  });

  test.for([
    ['Cmd+Backspace', { key: 'Backspace', code: 'Backspace', metaKey: true }, true],
    ['a Russian Ctrl+D', { key: 'в', code: 'KeyD', ctrlKey: true }, true],
    ['Ctrl+P', { key: 'p', code: 'KeyP', ctrlKey: true }, false],
  ] as const)("keep a row's keys in a text field, and no others: %s", ([, press, isKept]) => {
    expect(isForTextFields({ ...PLAIN, ...press })).toBe(isKept);
  });
});

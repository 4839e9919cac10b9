import { expect, test } from 'vitest';
import { ROOT } from '../../scripts/machine/paths';
import { output } from '../../scripts/machine/processes';

test('a script hears Ctrl-C however long it has waited for it', async () => {
  const script = `
    const { interruption, whenAborted } = require('./scripts/machine/processes.ts');
    const alive = setTimeout(() => {}, 10_000);
    whenAborted(interruption()).then(() => (console.log('cleaned up'), clearTimeout(alive)));
    setTimeout(() => (gc(), process.emit('SIGINT')));`;
  const flags = ['--expose-gc', '--import=tsx', '--input-type=commonjs'];
  expect(await output(process.execPath, [...flags, '--eval', script], ROOT)).toBe('cleaned up\n');
});

import { describe, expect, test } from 'vitest';
import { addedFields } from '../../src/ops/drift/added';
import { driftFields, takeLiveValue } from '../../src/ops/drift';
import { describeSteps, unmetFields } from '../../src/ops/fields';
import { locateServerMessages, parseManifests, printYaml } from '../../src/ops/manifest';
import { withValueAt } from '../../src/ops/model';
import { displacedFields } from '../../src/ops/plan';
import { bundledSchema, bundledShape } from '../../src/ops/schema';
import { OTHERWISE_CHANGED, recordedLive, REKEYED } from '../support/drifted';

const { signal } = new AbortController();
const manifestOf = (name) =>
  [...REKEYED, ...OTHERWISE_CHANGED].find((each) => each.name === name).manifest;

function marksOf(written) {
  const live = recordedLive(written.metadata.name);
  const shape = bundledShape(live);
  const fields = driftFields(unmetFields(live, written, shape), live, written, shape);
  const settled = fields.map(({ steps }) => steps);
  return [...fields, ...addedFields({ live, written, schema: bundledSchema(live), settled })];
}
const notesOf = (written) => marksOf(written).map(({ note }) => note);
const removedBy = (written) =>
  displacedFields(written, recordedLive(written.metadata.name)).map(({ steps }) =>
    describeSteps(steps.slice(-2)),
  );

async function afterTaking(written) {
  const old = printYaml(written);
  const [manifest] = parseManifests(old).manifests;
  const live = recordedLive(written.metadata.name);
  const { start, end, text } = await takeLiveValue(manifest, marksOf(written)[0], live, signal);
  return parseManifests(old.slice(0, start) + text + old.slice(end)).manifests[0].object;
}

describe.for(REKEYED)('a changed key: $name', ({ manifest, patch: [{ path, value }] }) => {
  test('is one mark, whose fix changes only that key', async () => {
    expect(notesOf(manifest)).toEqual([`live: ${value}, by kubectl-patch`]);
    expect(await afterTaking(manifest)).toEqual(
      withValueAt(manifest, path.split('/').slice(1), value),
    );
  });

  test('goes with an apply', () => {
    expect(removedBy(manifest)).toEqual([expect.stringContaining(`[${value}`)]);
  });
});

test.for([
  ['variable', ['kubectl-patch added env[NEW]: {"value":"x"}'], []],
  ['renamed-variable', ['live: B, by kubectl-patch'], []],
  [
    'port-and-target',
    ['live: 81, by kubectl-patch', 'live: 82, by kubectl-patch'],
    ['ports[81/TCP]'],
  ],
  ['mounted-again', ['kubectl-patch added volumeMounts[/b]: {"name":"v"}'], []],
  [
    'other-file',
    ['live: not set', 'kubectl-patch added volumeMounts[/b]: {"name":"v","subPath":"b"}'],
    [],
  ],
  [
    'other-alias',
    ['live: not set', 'kubectl-patch added hostAliases[10.0.0.9]: {"hostnames":["cache"]}'],
    [],
  ],
])('the marks of %s, and what an apply removes', ([name, notes, removed]) => {
  expect(notesOf(manifestOf(name))).toEqual(notes);
  expect(removedBy(manifestOf(name))).toEqual(removed);
});

test("a mount that the file moves does not take someone else's of the same volume along", () => {
  const path = ['spec', 'template', 'spec', 'containers', 0, 'volumeMounts', 0, 'mountPath'];
  expect(removedBy(withValueAt(manifestOf('mounted-again'), path, '/c'))).toEqual([]);
});

describe('a node port', () => {
  test('that the server chose is not blamed on whoever changed the number of its port', async () => {
    const taken = await afterTaking(manifestOf('exposed'));
    expect(notesOf(taken)).toEqual(['kubectl-patch added targetPort: 80']);
    expect(notesOf(withValueAt(taken, ['spec', 'ports', 0, 'nodePort'], 30001))[0]).toMatch(
      /^live: \d+$/,
    );
  });

  test('that the server chose is neither shown nor taken with an added port', async () => {
    const written = manifestOf('second-port');
    expect(notesOf(written)).toEqual([
      'kubectl-patch added ports[90/TCP]: {"name":"b","targetPort":90}',
    ]);
    expect((await afterTaking(written)).spec.ports[1]).not.toHaveProperty('nodePort');
  });

  test('that someone chose is their addition', () => {
    expect(notesOf(manifestOf('chosen-node-port'))).toEqual([
      'kubectl-patch added nodePort: 30031',
    ]);
  });
});

test.for([
  ['Not found: "v"', true],
  ['Invalid value: "2": must be less than or equal to cpu limit of 1', true],
  ['Invalid value: "V": a lowercase RFC 1123 label must consist of lower case letters', false],
])('whether an edit of another field may mend the refusal %s', async ([message, expected]) => {
  const text = printYaml(manifestOf('mount'));
  const field = 'spec.template.spec.containers[0].volumeMounts[0].name';
  const error = { code: 'Rejected', message, causes: [{ field, message }] };
  const [manifest] = parseManifests(text).manifests;
  const [{ about }] = await locateServerMessages(manifest, { error, warnings: [] });
  expect(text.slice(about.start, about.end).includes('volumes:')).toBe(expected);
});

// Twins go through the same random history: one is applied by client-side kubectl, the other by us.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  conflictsOf,
  planPatch,
  refOf,
  resolveField,
  withoutServerFields,
  withValueAt,
} from '../../src/ops';
import { differences, ownersOf, shapeOf, spellSteps, valueIn } from '../../src/ops/fields';
import { configMap, deployment, secret, service, useNamespace } from '../support';
import { applyIn } from '../support/applying';
import { commitOne, signal, useCluster } from '../support/ops';

const SEED = Number(process.env.KUBEOPS_TEST_SEED ?? 1);
const HISTORIES = 24;
const STEPS = 5;

const ours = useNamespace('ours');
const theirs = useNamespace('kubectl');
const admin = useCluster();

const POD = '/spec/template/spec';
const MAIN = `${POD}/containers/0`;
const podName = { fieldRef: { fieldPath: 'metadata.name' } };
const LABELS = { '/metadata/labels': [{ a: '1' }, { a: '2', b: '1' }, { a: null, b: '2' }] };
const POD_FIELDS = {
  [`${MAIN}/image`]: ['localhost/busybox:1', 'localhost/busybox:2'],
  [`${MAIN}/env`]: [
    [{ name: 'A', value: '1' }],
    [
      { name: 'A', value: '2' },
      { name: 'B', value: '' },
    ],
    [
      { name: 'B', valueFrom: podName },
      { name: 'A', value: null },
    ],
  ],
  [`${MAIN}/ports`]: [
    [{ name: 'http', containerPort: 80 }],
    [
      { name: 'http', containerPort: 81 },
      { containerPort: 53, protocol: 'UDP' },
    ],
  ],
  [`${MAIN}/resources`]: [
    {},
    { limits: { cpu: 0.5 } },
    { limits: { cpu: '500m', memory: '1024Mi' } },
    { limits: { cpu: null, memory: '1Gi' } },
  ],
  [`${MAIN}/readinessProbe`]: [
    { tcpSocket: { port: 80 } },
    { httpGet: { port: 80 }, periodSeconds: 5 },
  ],
  [`${POD}/volumes`]: [
    [{ name: 'v', emptyDir: {} }],
    [{ name: 'v', configMap: { name: 'c' } }],
    [
      { name: 'w', emptyDir: {} },
      { name: 'v', secret: { secretName: 's' } },
    ],
  ],
  [`${POD}/nodeSelector`]: [{ disk: 'ssd' }, { disk: null, zone: 'a' }],
  [`${POD}/tolerations`]: [[], [{ key: 'a', operator: 'Exists' }]],
  [`${POD}/hostNetwork`]: [false],
};
const idle = (name) => deployment(name, { replicas: 0 });

/** Each kind's plain manifest, and the values that its fields take. Any may also be null or left out. */
const KINDS = [
  [idle, POD_FIELDS],
  [idle, POD_FIELDS],
  [
    idle,
    {
      '/spec/strategy': [
        {},
        { type: 'Recreate' },
        { type: 'RollingUpdate' },
        { rollingUpdate: { maxSurge: 2 } },
      ],
      '/spec/minReadySeconds': [0, 5],
      '/spec/revisionHistoryLimit': [0, 10],
    },
  ],
  [
    service,
    {
      '/spec/ports': [
        [{ port: 80 }],
        [{ name: 'http', port: 80, targetPort: 8080 }],
        [
          { name: 'http', port: 8081 },
          { name: 'dns', port: 53, protocol: 'UDP' },
        ],
      ],
      '/spec/selector': [{ app: 'a' }, { app: 'a', tier: 'b' }],
      '/spec/sessionAffinity': ['None', 'ClientIP'],
    },
  ],
  [configMap, { '/data': [{ a: '1' }, { a: '2', b: '' }, { a: null, c: '1' }], ...LABELS }],
  [secret, { '/data': [{ a: 'MQ==' }, { a: 'Mg==', b: '' }, { a: null, c: 'MQ==' }], ...LABELS }],
];

/** A step is a colleague's edit of the live object, if any, and then an edit of the manifest. */
function histories() {
  return Array.from({ length: HISTORIES }, (_, index) => {
    const [plain, fields] = KINDS[index % KINDS.length];
    const edits = (...more) =>
      fc.oneof(
        ...Object.entries(fields).map(([pointer, values]) =>
          fc.record({
            pointer: fc.constant(pointer),
            value: fc.constantFrom(...values, ...values, ...more),
          }),
        ),
      );
    const step = fc.record({
      colleague: fc.option(edits(), { freq: 3 }),
      author: fc.array(edits(null, undefined), { minLength: 1, maxLength: 3 }),
    });
    const steps = fc.sample(fc.noBias(step), { seed: SEED * 1000 + index, numRuns: STEPS });
    return { manifest: plain(`h${index}`), steps };
  });
}

/** The server does not record who edits an object in which nobody owns anything yet. */
const isColleague = (manager) => ['colleague', 'before-first-apply'].includes(manager);

function editLive(namespace, manifest, { pointer, value }) {
  const ref = { ...refOf('default', manifest), namespace };
  const withoutNulls = JSON.parse(JSON.stringify(value, (_, each) => each ?? undefined));
  const patch = [{ op: 'add', path: pointer, value: withoutNulls }];
  return commitOne(planPatch(admin.cluster, ref, { patch, fieldManager: 'colleague' }, signal));
}

/** A refusal must be a conflict with a line to show, which one click settles. Gives the fields taken over. */
async function applyOrTakeOver(manifest) {
  const apply = async (options) => (await applyIn(admin.cluster, ours.name, manifest, options))[0];
  let conflicts = [];
  const previewed = await apply({ dryRun: true }).catch((error) => {
    if (error.code !== 'Conflict') throw error;
    conflicts = conflictsOf(error.outcomes[0].error);
    return apply({ dryRun: true, forceConflicts: true });
  });
  for (const { field, owner } of conflicts)
    expect([isColleague(owner), resolveField(manifest, field).exact], field).toEqual([true, true]);
  const { object } = await apply({ forceConflicts: conflicts.length > 0 });
  expect(comparable(previewed.object)).toEqual(comparable(object));
  return conflicts.map(({ field }) => field);
}

function comparable(object) {
  const { metadata, ...rest } = withoutServerFields(object);
  const { clusterIP, clusterIPs, ...spec } = rest.spec ?? {};
  return { ...rest, spec, metadata: { labels: metadata.labels } };
}

/**
 * Where the manifest is silent, two differences are intended. What a colleague set is kept, because with an
 * autoscaler's replicas. And a value that was taken over, such as a selector, is replaced whole.
 */
function unintendedDifferences({ manifest, taken }, our, their) {
  const isIntended = ({ steps, from }) =>
    valueIn(manifest, steps) === undefined &&
    (from === undefined
      ? taken.some((field) => spellSteps(steps).startsWith(`${field}.`))
      : ownersOf(our, steps).some(isColleague));
  return differences(comparable(our), comparable(their), shapeOf(our, their))
    .filter((difference) => !isIntended(difference))
    .map(({ steps, from, to }) => ({ field: spellSteps(steps), ours: from, kubectl: to }));
}

test(`what client-side apply takes, we apply to the same end (seed ${SEED})`, async () => {
  const tally = { compared: 0, conflicts: 0 };
  let running = histories();
  for (let turn = 0; turn < STEPS; turn++) {
    const edited = running.filter(({ steps }) => turn > 0 && steps[turn].colleague);
    await Promise.all(
      edited.flatMap(({ manifest, steps }) =>
        [ours, theirs].map(({ name }) => editLive(name, manifest, steps[turn].colleague)),
      ),
    );
    for (const history of running) {
      const { author } = history.steps[turn];
      for (const { pointer, value } of author) {
        const isRequired = /\/(image|spec\/ports)$/.test(pointer);
        if (!isRequired || value)
          history.manifest = withValueAt(history.manifest, pointer.split('/').slice(1), value);
      }
    }
    const manifests = running.map(({ manifest }) => manifest);
    const report = await theirs.kubectl
      .apply(manifests, '--output=name')
      .catch((error) => error.stdout);
    running = running.filter(({ manifest }) => report.includes(`/${manifest.metadata.name}\n`));
    const storyOf = ({ manifest, steps }) =>
      `${manifest.metadata.name}: ${JSON.stringify(steps.slice(0, turn + 1))}`;
    await Promise.all(
      running.map(async (history) => {
        history.taken = await applyOrTakeOver(history.manifest).catch((cause) => {
          throw new Error(storyOf(history), { cause });
        });
        tally.conflicts += history.taken.length;
      }),
    );

    const [our, their] = await Promise.all(
      [ours, theirs].map(({ kubectl }) =>
        kubectl.list('deploy,svc,cm,secret', '--show-managed-fields'),
      ),
    );
    running = running.filter((history) => {
      const twins = [our, their].map((objects) =>
        objects.find(({ metadata }) => metadata.name === history.manifest.metadata.name),
      );
      expect.soft(unintendedDifferences(history, ...twins), storyOf(history)).toEqual([]);
      tally.compared++;
      // Twins that differ as intended have no common future.
      return differences(...twins.map(comparable)).length === 0;
    });
  }
  expect(tally.compared).toBeGreaterThan((HISTORIES * STEPS) / 2);
  expect(tally.conflicts).toBeGreaterThan(0);
});

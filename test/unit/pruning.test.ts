import { describe, expect, test } from 'vitest';
import { refOf } from '../../src/ops';
import { PVC, withMarks } from '../../src/ops/model';
import { reasonToSpare } from '../../src/ops/plan';
import { reasonToKeepIn } from '../../src/ops/plan/application/members';
import { applySetId } from '../../src/ops/plan/application/parent';
import { choiceOf, judgeOrphans, lastCheckOf } from '../../src/ops/plan/pruning';

const { signal } = new AbortController();
const set = { application: 'shop', environment: 'dev', namespace: 'shop' };

/** The entry of `managedFields` for a manager that applied these labels and annotations. */
function applied(manager, { labels = {}, annotations = {} }) {
  const fieldsOf = (map) => Object.fromEntries(Object.keys(map).map((key) => [`f:${key}`, {}]));
  const metadata = { 'f:labels': fieldsOf(labels), 'f:annotations': fieldsOf(annotations) };
  return { manager, operation: 'Apply', fieldsV1: { 'f:metadata': metadata } };
}

function member(name, { kind = 'Deployment', spec, of = set, by = 'kubeops', ...metadata } = {}) {
  const object = withMarks(
    {
      apiVersion: 'apps/v1',
      kind,
      metadata: { name, namespace: 'shop', uid: name, ...metadata },
      spec,
    },
    of,
    applySetId(of),
  );
  return {
    ...object,
    metadata: { ...object.metadata, managedFields: [applied(by, object.metadata)] },
  };
}

function markedBy(manager, marks) {
  const { metadata, ...rest } = member('web');
  return {
    ...rest,
    metadata: {
      ...metadata,
      labels: { ...metadata.labels, ...marks.labels },
      annotations: { ...metadata.annotations, ...marks.annotations },
      managedFields: [...metadata.managedFields, applied(manager, marks)],
    },
  };
}

const ownedBy = (name, controller) => ({
  ownerReferences: [{ kind: 'Deployment', name, uid: name, controller }],
});

describe('an object that has left its source', () => {
  const web = member('web');
  const helmRelease = { annotations: { 'meta.helm.sh/release-name': 'web' } };
  const annotated = (key, value) => member('web', { annotations: { [key]: value } });

  test.for([
    ['is a plain member', web, undefined],
    [
      'is of another environment',
      member('web', { of: { ...set, environment: 'prod' } }),
      'it is no longer part of the application',
    ],
    [
      'is a copy of a member',
      { ...web, metadata: { ...web.metadata, name: 'copy' } },
      'it is no longer part of the application',
    ],
    ['was applied by kubectl', member('web', { by: 'kubectl' }), 'Kube Ops did not apply it'],
    ['has a controller', member('web', ownedBy('parent', true)), 'it belongs to Deployment parent'],
    [
      "has helm's keep",
      annotated('helm.sh/resource-policy', ' Keep '),
      'it is marked for Helm to keep',
    ],
    [
      "has Flux's",
      annotated('kustomize.toolkit.fluxcd.io/prune', 'disabled'),
      'it is marked for Flux to keep',
    ],
    [
      "has Argo CD's",
      annotated('argocd.argoproj.io/sync-options', 'Replace=true, Prune=false'),
      'it is marked for Argo CD to keep',
    ],
    [
      'has other sync options',
      annotated('argocd.argoproj.io/sync-options', 'PruneLast=false'),
      undefined,
    ],
    ['was adopted by helm', markedBy('helm', helmRelease), 'Helm manages it now'],
    ["had helm's annotation in its source", markedBy('kubeops', helmRelease), undefined],
  ])('and %s', ([, object, reason]) => {
    expect(reasonToKeepIn(set, object)).toBe(reason);
  });
});

// No pod can use a workload, so the judge has nothing to read from the cluster.
describe('the judge of orphans', () => {
  const database = member('db', {
    kind: 'StatefulSet',
    spec: {
      persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' },
      volumeClaimTemplates: [{}],
    },
  });
  const judgingOf = ({ surviving = [], kinds = [], ticked = undefined }) => ({
    cluster: { alias: 'dev' },
    survivors: surviving.map((each) => ({ ref: refOf('dev', each), versions: [each] })),
    records: [],
    reasonToKeep: (object) => reasonToKeepIn(set, object),
    isChosen: choiceOf(
      kinds,
      ticked?.map((object) => ({ object })),
    ),
  });
  async function fatesOf(candidates, how = {}) {
    const orphans = await judgeOrphans(candidates, judgingOf(how), signal);
    return Object.fromEntries(
      orphans.map(({ ref, fate, reason }) => [ref.name, reason ? `${fate}: ${reason}` : fate]),
    );
  }

  test('passes over what is applied, under any name, and what is being deleted', async () => {
    const [web, twin] = [member('web'), member('twin')];
    const leaving = member('leaving', { deletionTimestamp: '2026-01-01T00:00:00Z' });
    const surviving = [member('web', { uid: undefined }), { ...twin, apiVersion: 'other.test/v1' }];
    expect(await fatesOf([web, twin, leaving, member('old')], { surviving })).toEqual({
      old: 'pruned',
    });
  });

  test('prunes what holds data only if its kind is named, or it is ticked', async () => {
    const both = [database, member('old')];
    expect(await fatesOf(both)).toEqual({
      db: 'unchosen: it holds data and was not chosen',
      old: 'pruned',
    });
    expect(await fatesOf(both, { kinds: [PVC] })).toEqual({ db: 'pruned', old: 'pruned' });
    expect(await fatesOf(both, { ticked: [database] })).toEqual({
      db: 'pruned',
      old: 'unchosen: it was not chosen',
    });
  });

  test('keeps what has a keep mark, even if it is ticked', async () => {
    const kept = member('kept', { annotations: { 'helm.sh/resource-policy': 'keep' } });
    expect(await fatesOf([kept], { ticked: [kept] })).toEqual({
      kept: 'kept: it is marked for Helm to keep',
    });
  });

  test('keeps each owner above something that stays', async () => {
    const owners = [member('top'), member('middle', ownedBy('top'))];
    expect(await fatesOf(owners, { surviving: [member('web', ownedBy('middle'))] })).toEqual({
      top: 'kept: it owns Deployment shop/middle',
      middle: 'kept: it owns Deployment shop/web',
    });
  });

  test('spares at the last moment what has come to hold data, or been taken over', async () => {
    const judging = judgingOf({});
    const before = { ...database, spec: {} };
    const orphans = await judgeOrphans([before, member('web')], judging, signal);
    const lastCheck = lastCheckOf(orphans, judging, { type: 'application', set });
    const check = (live) =>
      reasonToSpare(live, lastCheck, { cluster: judging.cluster, dryRun: true, signal });
    expect(await check(before)).toBeUndefined();
    expect(await check(database)).toBe('it holds data and was not chosen');
    const adopted = markedBy('flux', { labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps' } });
    expect(await check(adopted)).toBe('Flux manages it now');
  });
});

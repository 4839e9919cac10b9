// The objects are those of `plantRisks`, as the sandbox served them, without the private keys.
import { describe, expect, test } from 'vitest';
import { usageByObject } from '../../src/ops/metrics';
import { POD, qualifiedName, withValueAt } from '../../src/ops/model';
import { summariseData, summariseTls } from '../../src/ops/overview/data';
import { summarisePod } from '../../src/ops/overview/pods';
import {
  certificateRisk,
  missingCertificateRisk,
  summariseIngress,
} from '../../src/ops/overview/risks/certificates';
import { memoryRisks, restartRisks } from '../../src/ops/overview/risks/containers';
import { disruptionBudgetRisk, quotaRisk } from '../../src/ops/overview/risks/policies';
import { soonestFirst } from '../../src/ops/overview/risks/risk';
import { staleConfigRisks } from '../../src/ops/overview/risks/stale-config';
import { objects, recordedAt } from '../support/recorded-risks.json';

const [NOW, HOUR, DAY] = [Date.parse(recordedAt), 3_600_000, 86_400_000];
const MI = 2 ** 20;
const recorded = (kind, name) =>
  objects.find(
    (each) => each.kind === kind && (each.metadata.labels?.app ?? each.metadata.name) === name,
  );
const [web, calm, docs] = ['web', 'calm', 'docs'].map((name) => recorded('Pod', name));
const twinOf = (pod) => withValueAt(pod, ['metadata', 'name'], 'twin');
const STATUS = ['status', 'containerStatuses', 0];

describe('certificates', () => {
  const [shop, lasting] = ['shop', 'lasting'].map((name) => recorded('Secret', name));
  const riskOf = (secret, now = NOW) => certificateRisk(summariseTls(secret), now);

  test('one is a risk from 30 days before its end, and after it', () => {
    expect(riskOf(lasting, NOW + 269 * DAY)).toBeUndefined();
    expect(riskOf(lasting, NOW + 271 * DAY).reason).toBe(
      'The certificate for lasting.example.test expires in 29 days.',
    );
    expect(riskOf(shop, NOW + 5 * DAY - 3 * HOUR).reason).toMatch(/expires in 3 hours\.$/);
    expect(riskOf(shop, NOW + 8 * DAY).reason).toMatch(/expired 3 days ago\.$/);
  });

  test('a chain ends with the first of its certificates', () => {
    const chain = btoa([lasting, shop].map(({ data }) => atob(data['tls.crt'])).join(''));
    expect(riskOf({ ...lasting, data: { 'tls.crt': chain } })).toMatchObject({
      reason: 'The certificate of CN=shop in its chain expires in 5 days.',
      due: riskOf(shop).due,
    });
  });

  test('what is no certificate does not pass for a lasting one', () => {
    expect(riskOf({ ...shop, data: { 'tls.crt': btoa('junk') } }).reason).toMatch(/no certificate/);
  });

  test('neither a value nor an annotation of a Secret is kept', () => {
    const value = btoa('private');
    const secret = {
      data: { ...shop.data, 'tls.key': value },
      metadata: { ...shop.metadata, annotations: { applied: value } },
    };
    const kept = JSON.stringify([summariseTls(secret), summariseData(secret)]);
    for (const each of Object.values(secret.data)) expect(kept).not.toContain(each);
  });

  test('an Ingress is a risk only if its Secret is missing', () => {
    const riskOf = (name) =>
      missingCertificateRisk(
        summariseIngress(recorded('Ingress', name)),
        ({ name }) => name !== 'lasting',
      );
    expect(riskOf('front').reason).toMatch(/^Its TLS Secret gone does not exist/);
    expect(riskOf('served')).toBeUndefined();
  });
});

describe('memory', () => {
  const limited = withValueAt(web, ['spec', 'containers', 0, 'resources', 'limits'], {
    memory: '100Mi',
  });
  const risksOf = (...uses) => {
    const pods = uses.map(([pod]) => summarisePod(pod));
    const byName = (items) => new Map(items.map((each) => [qualifiedName(each.metadata), each]));
    const samples = uses.map(([{ metadata }, mebibytes]) => ({
      metadata,
      containers: [{ name: 'main', cpu: 0, memory: mebibytes * MI }],
    }));
    return memoryRisks(pods, usageByObject(POD, byName(samples), byName(pods)));
  };

  test('a workload has one risk, which names its fullest pod', () => {
    expect(risksOf([limited, 91], [twinOf(limited), 97])).toMatchObject([
      {
        ref: { kind: 'Deployment', name: 'web' },
        reason:
          'Container main of pod twin uses 97% of its memory limit of 100Mi. This also affects 1 other pod.',
      },
    ]);
  });

  test('less than 90% of the limit is none, and nor is far more than the request', () => {
    expect(risksOf([limited, 89], [calm, 5000])).toEqual([]);
  });
});

test('a restart is a risk for 24 hours', () => {
  const pods = [web, docs].map(summarisePod);
  expect(restartRisks(pods, NOW + 23 * HOUR)).toMatchObject([
    { ref: { kind: 'Pod', name: 'docs' }, reason: 'Container main restarted 23h ago (Error).' },
  ]);
  expect(restartRisks(pods, NOW + DAY)).toEqual([]);
});

test('a quota is a risk from 90%, but not for what it forbids altogether', () => {
  const roomy = recorded('ResourceQuota', 'roomy');
  const using = (pods) => quotaRisk(withValueAt(roomy, ['status', 'used', 'pods'], pods));
  expect(using('44')).toBeUndefined();
  expect(using('45').reason).toBe('The quota is nearly used up: pods is at 45 of 50.');
  expect(quotaRisk(recorded('ResourceQuota', 'objects')).reason).toMatch(/^The quota is used up/);
});

test('a PodDisruptionBudget is a risk if it has pods and lets none go', () => {
  const [tight, ...others] = ['web', 'calm', 'nobody'].map((name) =>
    disruptionBudgetRisk(recorded('PodDisruptionBudget', name)),
  );
  expect(tight.reason).toMatch(/needs 1 healthy pod and has 1\.$/);
  expect(others).toEqual([undefined, undefined]);
});

describe('configuration', () => {
  const settings = recorded('ConfigMap', 'settings');
  const reasonsOf = (pods, data = settings) =>
    staleConfigRisks(pods.map(summarisePod), ({ name }) =>
      name === 'settings' ? summariseData(data) : null,
    ).map(({ reason }) => reason);

  test('a changed key that pods took into their environment is one risk', () => {
    expect(reasonsOf([web, twinOf(web)])).toEqual([
      expect.stringMatching(/^ConfigMap settings has changed, and 2 pods/),
    ]);
  });

  test('another key, a mounted folder and an absent optional ConfigMap are none', () => {
    expect(reasonsOf([calm])).toEqual([]);
  });

  test('a file mounted by subPath is one', () => {
    const path = ['spec', 'containers', 0, 'volumeMounts', 0, 'subPath'];
    expect(reasonsOf([withValueAt(calm, path, 'MODE')])).toHaveLength(1);
  });

  test('a container that has started since has the new value', () => {
    const startedAt = new Date(NOW + HOUR).toISOString();
    expect(reasonsOf([withValueAt(web, [...STATUS, 'state', 'running'], { startedAt })])).toEqual(
      [],
    );
  });

  test('a later label changes no value', () => {
    const managedFields = settings.metadata.managedFields.filter(
      ({ manager }) => manager !== 'kubectl-patch',
    );
    const takingAll = withValueAt(
      web,
      ['spec', 'containers', 0, 'envFrom'],
      [{ configMapRef: { name: 'settings' } }],
    );
    expect(reasonsOf([takingAll], { metadata: { ...settings.metadata, managedFields } })).toEqual(
      [],
    );
  });

  test('a deleted ConfigMap is a risk to a running pod, if it is known to be gone', () => {
    expect(reasonsOf([docs])).toEqual([
      'ConfigMap pages was deleted, so 1 pod could not start again.',
    ]);
    expect(reasonsOf([withValueAt(docs, ['status', 'phase'], 'Pending')])).toEqual([]);
    expect(staleConfigRisks([summarisePod(docs)], () => undefined)).toEqual([]);
  });
});

test('risks with a time come first, the earliest before the others', () => {
  const ref = { ...POD, name: 'any' };
  const ordered = [
    { ref, cause: 'certificate', due: '2027-01-02T00:00:00.000Z' },
    { ref, cause: 'certificate', due: '2027-01-20T00:00:00.000Z' },
    { ref, cause: 'memory' },
    { ref, cause: 'staleConfig' },
  ];
  expect(ordered.toReversed().sort(soonestFirst)).toEqual(ordered);
});

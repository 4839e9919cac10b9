import { describe, expect, test } from 'vitest';
import { healthOf } from '../../src/ops/health';

/** Conditions are written `Type=Status:Reason@generation`. The object is at generation 2. */
function conditions(...written: string[]) {
  return {
    conditions: written.map((text) => {
      const [, type, status, reason, generation] = /^(\w+)(?:=(\w+))?(?::(\w+))?(?:@(\d))?$/.exec(
        text,
      )!;
      return { type, status, reason, observedGeneration: generation && Number(generation) };
    }),
  };
}

/** `failing` is a failure that a wait outlasts. */
type Case = [expected: string, status: object | undefined, reason?: string, spec?: object];

function cases(groupKind: string, table: Case[]) {
  const [kind, ...group] = groupKind.split('.');
  const apiVersion = `${group.join('.')}/v1`;
  describe(groupKind, () => {
    test.for(table)('is %s with %j', ([expected, status, reason = '', spec]) => {
      const metadata = { name: 'x', generation: 2 };
      const health = healthOf({ apiVersion, kind, metadata, spec, status });
      const word = health.paused ? 'paused' : health.mayRecover ? 'failing' : health.state;
      expect([word, health.reason]).toEqual([expected, expect.stringContaining(reason)]);
    });
  });
}

cases('Gateway.gateway.networking.k8s.io', [
  ['ready', conditions('Accepted=True@2', 'Programmed=True@2')],
  ['progressing', undefined],
  ['progressing', conditions('Accepted=Unknown:Pending', 'Programmed=Unknown:Pending')],
  ['progressing', conditions('Accepted=True@2', 'Programmed=False:Pending@2'), 'Pending'],
  ['progressing', conditions('Accepted=True@2', 'Programmed=True@1'), 'has not seen'],
  ['failing', conditions('Accepted=True', 'Programmed=False:AddressNotAssigned'), 'AddressNot'],
  ['failing', conditions('Accepted=False:ListenersNotValid@2'), 'ListenersNotValid'],
]);

const parent = (name, ...written) => ({ parentRef: { name }, ...conditions(...written) });
const good = parent('a', 'Accepted=True@2', 'ResolvedRefs=True@2');
const lost = parent('b', 'Accepted=True@2', 'ResolvedRefs=False:BackendNotFound@2');
const attachedTo = (...names) => ({ parentRefs: names.map((name) => ({ name })) });
cases('HTTPRoute.gateway.networking.k8s.io', [
  ['ready', { parents: [good] }, '', attachedTo('a')],
  ['ready', { parents: [good, lost] }, '', attachedTo('a')],
  ['progressing', { parents: [good] }, 'has not answered', attachedTo('a', 'b')],
  ['progressing', { parents: [] }],
  ['failing', { parents: [good, lost] }, 'BackendNotFound', attachedTo('a', 'b')],
]);

cases('Rollout.argoproj.io', [
  ['ready', { observedGeneration: '2', phase: 'Healthy' }],
  ['progressing', { observedGeneration: '1', phase: 'Healthy' }, 'has not seen'],
  ['progressing', { observedGeneration: '1', phase: 'Degraded' }, 'Degraded'],
  ['progressing', { observedGeneration: '2', phase: 'Progressing', message: 'more' }, 'more'],
  ['paused', { observedGeneration: '2', phase: 'Paused', message: 'CanaryPauseStep' }, 'Canary'],
  ['failed', { observedGeneration: '2', phase: 'Degraded', message: 'Aborted' }, 'Aborted'],
]);

const app = (health, sync, rest = {}) => ({
  health: { status: health },
  sync: { status: sync },
  ...rest,
});
cases('Application.argoproj.io', [
  ['ready', app('Healthy', 'Synced', { operationState: { phase: 'Succeeded' } })],
  ['progressing', app('Healthy', 'OutOfSync'), 'OutOfSync'],
  ['progressing', app('Missing', 'OutOfSync'), 'Missing'],
  ['progressing', app('Healthy', 'Synced', { operationState: { phase: 'Running' } })],
  ['paused', app('Suspended', 'Synced')],
  ['failing', app('Degraded', 'Synced'), 'Degraded'],
  [
    'failing',
    app('Healthy', 'OutOfSync', { operationState: { phase: 'Error', message: 'hook' } }),
    'hook',
  ],
  [
    'failing',
    app('Healthy', 'Unknown', { conditions: [{ type: 'ComparisonError', message: 'no repo' }] }),
    'no repo',
  ],
]);

cases('Kustomization.kustomize.toolkit.fluxcd.io', [
  ['ready', { observedGeneration: 2, ...conditions('Ready=True@2') }],
  ['progressing', { observedGeneration: -1 }],
  ['progressing', conditions('Ready=Unknown:Progressing@2', 'Reconciling=True@2')],
  ['progressing', conditions('Ready=False:DependencyNotReady@2'), 'DependencyNotReady'],
  ['paused', { observedGeneration: 1, ...conditions('Ready=True@1') }, '', { suspend: true }],
  ['failing', { observedGeneration: -1, ...conditions('Ready=False:BuildFailed@2') }, 'Build'],
  ['failed', conditions('Ready=False:Invalid@2', 'Stalled=True:URLInvalid@2'), 'URLInvalid'],
]);
cases('HelmRepository.source.toolkit.fluxcd.io', [
  ['ready', undefined, 'OCI', { type: 'oci' }],
  ['ready', { observedGeneration: -1 }, 'OCI', { type: 'oci' }],
  ['progressing', { observedGeneration: -1 }, '', { type: 'default' }],
]);
cases('Alert.notification.toolkit.fluxcd.io', [['unknown', undefined]]);

cases('Certificate.cert-manager.io', [
  ['ready', conditions('Ready=True@2', 'Issuing=True:Renewing@2')],
  ['progressing', conditions('Ready=False:DoesNotExist@2', 'Issuing=True:DoesNotExist@2')],
  ['failing', conditions('Ready=False:DoesNotExist@2', 'Issuing=False:Failed@2'), 'Failed'],
  ['failing', conditions('Ready=False:Expired@2'), 'Expired'],
]);
cases('CertificateRequest.cert-manager.io', [['progressing', conditions('Ready=False:Pending')]]);

cases('Bucket.s3.aws.upbound.io', [
  ['ready', conditions('Ready=True:Available', 'Synced=True')],
  ['ready', conditions('Ready=True:Available', 'Synced=False:ReconcilePaused')],
  ['progressing', conditions('Ready=False:Creating', 'Synced=True'), 'Creating'],
  ['failing', conditions('Ready=True', 'Synced=False:ReconcileError'), 'ReconcileError'],
  ['failing', conditions('Ready=True', 'LastAsyncOperation=False:ApplyFailure'), 'ApplyFailure'],
]);
cases('Provider.pkg.crossplane.io', [
  ['ready', conditions('Installed=True', 'Healthy=True')],
  ['progressing', conditions('Installed=False:UnpackingPackage')],
  ['failing', conditions('Installed=True', 'Healthy=False:UnhealthyPackageRevision')],
]);

cases('ScaledObject.keda.sh', [
  ['ready', conditions('Ready=True', 'Active=False', 'Fallback=False')],
  ['failing', conditions('Ready=True', 'Fallback=True:FallbackExists'), 'FallbackExists'],
  ['failing', conditions('Ready=False:ScaledObjectCheckFailed')],
]);

cases('Service.serving.knative.dev', [
  ['ready', { observedGeneration: 2, ...conditions('Ready=True') }],
  ['progressing', { observedGeneration: 2, ...conditions('Ready=Unknown:Deploying') }],
  ['failing', { observedGeneration: 2, ...conditions('Ready=False:RevisionMissing') }],
]);

cases('Cluster.postgresql.cnpg.io', [
  ['ready', { phase: 'Cluster in healthy state' }],
  ['progressing', { phase: 'Setting up primary' }, 'Setting up primary'],
  [
    'failing',
    { phase: 'Unable to create required cluster objects', phaseReason: 'quota' },
    'quota',
  ],
  ['failing', { phase: 'Cluster has incomplete or invalid image catalog' }],
  ['failed', { phase: 'Cluster is unrecoverable and needs manual intervention' }],
]);

cases('ExternalSecret.external-secrets.io', [
  ['ready', conditions('Ready=True:SecretSynced')],
  ['failing', conditions('Ready=False:SecretSyncedError'), 'SecretSyncedError'],
]);

cases('Widget.example.test', [
  ['ready', conditions('Ready=true', 'Degraded=False', 'BackupReady=False', 'NoError=True')],
  ['ready', conditions('Ready=True@2', 'Stalled=True@1')],
  ['unknown', { phase: 'Running', ...conditions('Paused=False', 'NodeNotReady=False') }],
  ['unknown', { state: 'No errors', error: '' }],
  ['progressing', conditions('Available=False:NoReplicas'), 'NoReplicas'],
  ['progressing', conditions('DatabaseReady=False'), 'DatabaseReady is False'],
  ['progressing', conditions('Ready=True', 'Reconciling=True')],
  ['progressing', conditions('Succeeded=Unknown:Running')],
  ['progressing', { phase: 'Pending' }],
  ['progressing', { ready: false }, 'status.ready is false'],
  ['progressing', { observedGeneration: 1, ...conditions('Ready=False:BadSpec') }, 'BadSpec'],
  ['progressing', { observedGeneration: 1, phase: 'Failed' }, 'Failed'],
  ['failing', conditions('Ready=True', 'Degraded=True:DiskFull'), 'DiskFull'],
  ['failing', conditions('SyncFailed=True')],
  ['failing', conditions('Ready=False:DiskFull'), 'DiskFull'],
  ['progressing', conditions('Ready=False:WaitingForDatabase')],
  ['failing', { phase: 'Failed', message: 'out of disk' }, 'Failed: out of disk'],
  ['failing', { state: 'error' }],
  ['failing', { health: 'red' }],
  ['failing', { error: { message: 'no driver' } }, 'no driver'],
  ['failed', conditions('Succeeded=False:TaskRunTimeout')],
  ['failed', { observedGeneration: 1, ...conditions('Stalled=True:TooBig@2') }, 'TooBig'],
]);

// How the projects that clusters commonly run report health.
import { groupKind, valueAt, valuesAt, type KubeObject, type TypeRef } from '../../model';
import { conditionsIn, failed, failing, progressing, ready, type Condition } from '../health';
import type { StatusRule } from './signs';

interface ProjectRule extends StatusRule {
  /** Matches `Kind.group`. The first rule that matches is the kind's. */
  readonly kinds: RegExp;
}

const NOT_READY = { condition: 'Ready', is: 'False', means: failing } as const;

const gatewayApi = (kinds: RegExp, ...readyWhen: string[]): ProjectRule => ({
  kinds,
  signs: readyWhen.map((condition) => ({
    condition,
    is: 'False',
    reason: /^(?!Pending$)/,
    means: failing,
  })),
  readyWhen,
});

const FLUX: StatusRule = {
  signs: [
    { condition: 'Stalled', is: 'True', means: failed },
    { ...NOT_READY, reason: /^(DependencyNotReady|Progressing)$/, means: progressing },
    NOT_READY,
  ],
  readyWhen: ['Ready'],
  pausedWhen: { field: 'spec.suspend', is: /^true$/ },
};

const cloudNativePhase = (is: RegExp) => ({
  field: 'status.phase',
  is,
  messageAt: 'status.phaseReason',
});
const argoHealth = (is: RegExp) => ({
  field: 'status.health.status',
  is,
  messageAt: 'status.health.message',
});
const argoOperation = (is: RegExp) => ({
  field: 'status.operationState.phase',
  is,
  messageAt: 'status.operationState.message',
});

const PROJECTS: readonly ProjectRule[] = [
  gatewayApi(/^GatewayClass\.gateway\.networking\.k8s\.io$/, 'Accepted'),
  gatewayApi(/^Gateway\.gateway\.networking\.k8s\.io$/, 'Accepted', 'Programmed'),
  {
    ...gatewayApi(/Route\.gateway\.networking\.k8s\.io$/, 'Accepted', 'ResolvedRefs'),
    conditions: routeConditions,
  },
  {
    kinds: /^Rollout\.argoproj\.io$/,
    signs: [{ field: 'status.phase', is: /^Degraded$/, means: failed }],
    readyWhen: [{ field: 'status.phase', is: /^Healthy$/ }],
    pausedWhen: { field: 'status.phase', is: /^Paused$/ },
  },
  {
    // Its status names no generation, so a failure may be older than the change that fixes it.
    kinds: /^Application\.argoproj\.io$/,
    signs: [
      { ...argoOperation(/^(Failed|Error)$/), means: failing },
      { ...argoHealth(/^Degraded$/), means: failing },
      { condition: /Error$/, means: failing },
      { ...argoOperation(/^(Running|Terminating)$/), means: progressing },
    ],
    readyWhen: [argoHealth(/^Healthy$/), { field: 'status.sync.status', is: /^Synced$/ }],
    pausedWhen: argoHealth(/^Suspended$/),
  },
  {
    ...FLUX,
    kinds: /^HelmRepository\.source\.toolkit\.fluxcd\.io$/,
    signs: [
      { field: 'spec.type', is: /^oci$/, means: ready, says: 'An OCI repository has no status' },
      ...FLUX.signs,
    ],
  },
  // Not its Alerts and Providers, which have no status either.
  { ...FLUX, kinds: /\.(source|kustomize|helm|image)\.toolkit\.fluxcd\.io$/ },
  { ...FLUX, kinds: /^Receiver\.notification\.toolkit\.fluxcd\.io$/ },
  {
    kinds: /^(Certificate|CertificateRequest|Issuer|ClusterIssuer)\.cert-manager\.io$/,
    signs: [
      // A certificate that is being renewed is still good.
      { condition: 'Ready', is: 'True', means: ready, says: 'Ready' },
      { condition: 'Issuing', is: 'True', means: progressing },
      { condition: 'Issuing', is: 'False', reason: /^Failed$/, means: failing },
      { ...NOT_READY, reason: /^Pending$/, means: progressing },
      NOT_READY,
    ],
    readyWhen: ['Ready'],
  },
  {
    kinds: /^(Provider|Configuration|Function)\.pkg\.crossplane\.io$/,
    signs: [{ condition: 'Healthy', is: 'False', means: failing }],
    readyWhen: ['Healthy'],
  },
  {
    kinds: /^Scaled(Object|Job)\.keda\.sh$/,
    signs: [NOT_READY, { condition: 'Fallback', is: 'True', means: failing }],
    readyWhen: ['Ready'],
    pausedWhen: { condition: 'Paused', is: 'True' },
  },
  {
    kinds:
      /\.(serving|sources|messaging|flows)\.knative\.dev$|^(Broker|Trigger)\.eventing\.knative\.dev$/,
    signs: [NOT_READY],
    readyWhen: ['Ready'],
  },
  {
    kinds: /^Cluster\.postgresql\.cnpg\.io$/,
    signs: [
      { ...cloudNativePhase(/^Cluster is unrecoverable/), means: failed },
      {
        ...cloudNativePhase(/^(Unable to create|Cluster (cannot|has incomplete)|Invalid cluster)/),
        means: failing,
      },
    ],
    readyWhen: [cloudNativePhase(/^Cluster in healthy state$/)],
  },
  {
    kinds: /^((Cluster)?(ExternalSecret|SecretStore)|PushSecret)\.external-secrets\.io$/,
    signs: [NOT_READY],
    readyWhen: ['Ready'],
  },
];

export function projectRuleFor(type: TypeRef): StatusRule | undefined {
  return PROJECTS.find(({ kinds }) => kinds.test(groupKind(type)));
}

/** Each parent answers for itself. Some controllers leave the answer of a parent that was removed. */
function routeConditions(route: KubeObject): Condition[] {
  const wanted = valuesAt(route, 'spec.parentRefs[].name').map(({ value }) => value);
  const answers = valuesAt(route, 'status.parents[]').filter(({ value }) => {
    const name = valueAt(value, ['parentRef', 'name']);
    return name === undefined || wanted.length === 0 || wanted.includes(name);
  });
  const silence = { type: 'Accepted', status: 'Unknown', message: 'A parent has not answered yet' };
  return [
    ...answers.flatMap(({ value }) => conditionsIn(valueAt(value, ['conditions']))),
    ...(answers.length < wanted.length ? [silence] : []),
  ];
}

import {
  childrenByStep,
  rekeyedItems,
  shapeOf,
  type Children,
  type Shape,
  type Steps,
} from '../../fields';
import { isBuiltIn, isRecord, valueAt, type KubeObject } from '../../model';

/**
 * A live field that cannot stay beside a field of the manifest. Server-side apply removes only what
 * the applier owns, so it would keep both, and then refuse the result or, as with a volume's
 * old and new `mountPath`, run with both.
 */
export interface Displaced {
  readonly steps: Steps;
  /** The manifest's field. For a null, it is the displaced field itself. */
  readonly by: Steps;
}

/** Gives the step to the member of `wanted` that leaves no room for a member of `live`. */
type Rival = (step: string, wanted: Children, live: Children) => string | undefined;

/** By the end of a place, which is spelled `Deployment.spec.template.spec.volumes[]`. */
const RIVALS: readonly (readonly [RegExp, Rival])[] = [
  [/\.(volumes\[]|resourceClaims\[]|valueFrom)$/, oneOf(/^f:(?!name$)/)],
  [/\.env\[]$/, oneOf(/^f:(value|valueFrom)$/)],
  [/\.volumeMounts\[]$/, oneOf(/^f:(subPath|subPathExpr)$/)],
  [/(Probe|\.postStart|\.preStop)$/, oneOf(/^f:(exec|httpGet|tcpSocket|grpc|sleep)$/)],
  [/^PodDisruptionBudget\.spec$/, oneOf(/^f:(minAvailable|maxUnavailable)$/)],
  [/^Ingress\.spec\.defaultBackend$/, oneOf(/^f:(service|resource)$/)],
  [/^Deployment\.spec\.strategy$/, onlyWithType('RollingUpdate', 'f:rollingUpdate')],
  [/^StatefulSet\.spec\.updateStrategy$/, onlyWithType('RollingUpdate', 'f:rollingUpdate')],
  [/\.(seccomp|appArmor)Profile$/, onlyWithType('Localhost', 'f:localhostProfile')],
  [/^Service\.spec\.ports$/, portNames({ required: true })],
  [/ontainers\[]\.ports$/, portNames({ required: false })],
  [/ontainers\[]\.(ports|volumeMounts|volumeDevices)$/, underAnotherKey],
  [/\.spec\.(hostAliases|topologySpreadConstraints)$/, underAnotherKey],
];

export function displacedFields(wanted: KubeObject, live: KubeObject): Displaced[] {
  const rivals = isBuiltIn(live) ? RIVALS : [];
  function* search(
    sides: readonly [unknown, unknown],
    at: Steps,
    place: string,
    shape: Shape,
  ): Generator<Displaced> {
    const [mine, theirs] = sides.map((side) => childrenByStep(side, shape));
    if (!mine?.size || !theirs) return;
    let here: typeof rivals | undefined;
    const rivalOf = (step: string) =>
      (here ??= rivals.filter(([where]) => where.test(place)))
        .map(([, rival]) => rival(step, mine, theirs))
        .find(isSet);
    for (const [step, present] of theirs) {
      const value = mine.get(step);
      // Tools keep their own notes among the annotations, which client-side apply never empties.
      const isCleared = value === null && present !== null && step !== 'f:annotations';
      const by = (value ?? null) === null ? rivalOf(step) : undefined;
      if (by ?? isCleared) yield { steps: [...at, step], by: [...at, by ?? step] };
      else if (value && typeof value === 'object') {
        const inner = isRecord(sides[0]) ? `${place}.${step.slice(2)}` : `${place}[]`;
        yield* search([value, present], [...at, step], inner, shape.at(step));
      }
    }
  }
  return [...search([wanted, live], [], live.kind, shapeOf(live))];
}

function oneOf(alternatives: RegExp): Rival {
  return (step, wanted) =>
    alternatives.test(step)
      ? [...wanted.keys()].find((other) => alternatives.test(other) && isSet(wanted.get(other)))
      : undefined;
}

function onlyWithType(type: string, field: string): Rival {
  const isOther = (side: Children) => isSet(side.get('f:type')) && side.get('f:type') !== type;
  return (step, wanted, live) => {
    if (step === field && isOther(wanted)) return 'f:type';
    return step === 'f:type' && isOther(live) && isSet(wanted.get(field)) ? field : undefined;
  };
}

/** Ports are keyed by number, but no two may share a name. Of a Service's, only a lone one may lack it. */
function portNames({ required }: { required: boolean }): Rival {
  return (step, wanted, live) => {
    const nameIn = (side: Children, port: string) => valueAt(side.get(port), ['name']) ?? undefined;
    const taken = nameIn(live, step);
    return [...wanted.keys()].find((port) => {
      const name = nameIn(wanted, port) ?? nameIn(live, port);
      return isSet(name) && isSet(taken) ? name === taken : required;
    });
  };
}

/** For the lists whose key is no name, but the very value that people edit. */
function underAnotherKey(step: string, wanted: Children, live: Children): string | undefined {
  const onlyIn = (own: Children, other: Children) =>
    new Map([...own].filter(([each]) => !other.has(each)));
  return rekeyedItems(onlyIn(live, wanted), onlyIn(wanted, live)).get(step);
}

function isSet(value: unknown): boolean {
  return value !== undefined && value !== null && value !== '';
}

// An application acts only on its own release. It says which that is by a label of helm's records.
import { createHash } from 'node:crypto';
import { chartNameIn } from '../../helm';
import {
  describeSet,
  listSome,
  OpsError,
  qualifiedName,
  releaseRef,
  type ApplySet,
  type Notice,
} from '../../model';
import type { SetRefusal } from '../application';
import { parentName } from '../application/parent';
import { isInstalled, stateOf, type ReleaseState, type ReleaseTarget } from './state';

const LONGEST_LABEL = 63;

type Names = Omit<ApplySet, 'namespace'>;

export interface ReleaseOwner extends Names {
  /** Its chart's folder. */
  readonly source: string;
  /** The other environments whose settings name the same release. */
  readonly rivals: readonly Names[];
  /** Make the release its own, whoever has it. */
  readonly takeOver?: boolean;
}

/** `shop.dev` */
export function ownerLabelOf(owner: Names): string {
  const name = parentName(owner).replace(/^kubeops\./, '');
  if (name.length <= LONGEST_LABEL) return name;
  const hash = createHash('sha256').update(name).digest('hex').slice(0, 12);
  return `${name.slice(0, LONGEST_LABEL - hash.length)}${hash}`;
}

/** Rejects if the release is another's, and otherwise gives what a person should know of whose it is. */
export async function judgeOwner(
  target: ReleaseTarget,
  state: ReleaseState,
  owner: ReleaseOwner | undefined,
): Promise<Notice[]> {
  if (!owner || !isInstalled(state) || state.latest?.application === ownerLabelOf(owner)) return [];
  const [release, own] = [`Release ${qualifiedName(target)}`, describeSet(owner)];
  const doubt = await ownerWarning(state, owner);
  if (!doubt) {
    const message = `${release} is not labelled with an application. It is treated as the release of ${own}, because its name and its chart match.`;
    return [{ code: 'UnmarkedRelease', message }];
  }
  if (owner.takeOver)
    return [
      { code: 'OtherSet', message: `${release} ${doubt}. It becomes the release of ${own}.` },
    ];
  const { alias } = target.cluster;
  const result: SetRefusal = { inOtherSets: [releaseRef(alias, target)] };
  throw new OpsError('Conflict', `${release} ${doubt}, so ${own} does not change it.`, {
    cluster: alias,
    hint: `Give ${own} a "release" of its own in its settings, or apply it with "forceConflicts" to take this one over.`,
    result,
  });
}

export async function refuseIfAnothers(
  target: ReleaseTarget,
  owner: ReleaseOwner,
  signal: AbortSignal,
): Promise<void> {
  await judgeOwner(target, await stateOf(target, signal), owner);
}

/** Completes "The release …". */
async function ownerWarning({ latest, record }: ReleaseState, { source, rivals }: ReleaseOwner) {
  const label = latest?.application;
  if (label) {
    const rival = rivals.find((each) => ownerLabelOf(each) === label);
    return `belongs to the application ${rival ? describeSet(rival) : label.replace('.', '/')}`;
  }
  if (rivals.length > 0) return `may belong to ${listSome(rivals.map(describeSet))}`;
  const installed = record?.chart.metadata.name;
  if (installed === undefined || installed === (await chartNameIn(source))) return undefined;
  return `was installed from another chart, ${installed}`;
}

// The one way in for manifests: what a source gives, and where each of its objects goes.
import type { Cluster } from '../cluster';
import { withRecreations } from '../commit';
import {
  isKustomization,
  readInput,
  resolveManifests,
  writtenFileOf,
  type Manifest,
  type ManifestInput,
  type ResolvedManifest,
  type Source,
} from '../manifest';
import { describeSet, FIELD_MANAGER, isSameFile, OpsError, type NoticeCode } from '../model';
import { planApply, planMembers, type ApplyOptions, type Plan } from '../plan';
import type { Environment } from './application';
import type { ProjectHost } from './host';
import { describeDestination, ignoredBy, type FileTarget } from './target';

/** A source's objects, each with its place on one cluster. */
export interface Batch {
  readonly cluster: Cluster;
  readonly objects: readonly ResolvedManifest[];
  /** Set if all of them are this environment's, and go where it does. */
  readonly environment?: Environment;
}

export interface BatchRequest {
  /** Texts, files, folders and URLs, or the objects that were already read from them. */
  readonly source: ManifestInput | readonly Manifest[];
  /** Whether a file's unsaved text and its variables count. A call with arguments gives its own. */
  readonly asInEditor?: boolean;
  /** Each file's target. Without it no file has one, nor any ignore lists. */
  readonly targetOf?: (file: string) => FileTarget | undefined;
  /** Chooses the cluster. `alias` is given if it is the target of all the files. */
  readonly open: (alias: string | undefined) => Cluster | Promise<Cluster>;
  /** For the objects that name none, in place of their file's. */
  readonly namespace?: string;
  /** Called at most once, if an object still has no namespace. */
  readonly askNamespace?: (cluster: Cluster) => Promise<string>;
  readonly allowUnserved?: boolean;
  /** Told of each object that has no place, which is then left out. */
  readonly onFault?: (error: OpsError, manifest: Manifest) => void;
}

export async function loadBatch(
  host: ProjectHost,
  request: BatchRequest,
  signal: AbortSignal,
): Promise<Batch> {
  const manifests = await readManifests(host, request, signal);
  if (manifests.length === 0)
    throw new OpsError('InvalidManifest', 'The input contains no objects.');
  const targetOf = targetsOf(request, manifests);
  const aliases = new Set(manifests.map((each) => targetOf(each)?.cluster));
  const cluster = await request.open(aliases.size === 1 ? [...aliases][0] : undefined);

  let asked: Promise<string> | undefined;
  const namespace = async (manifest: Manifest) => {
    const target = targetOf(manifest);
    const own = target?.cluster === cluster.alias ? target.namespace : undefined;
    return request.namespace ?? own ?? (asked ??= request.askNamespace?.(cluster));
  };
  const placed = await resolveManifests(cluster, manifests, { ...request, namespace }, signal);
  const objects = placed.map((each) => withTarget(host, each, targetOf(each.manifest)));
  const [environment, ...others] = new Set(
    manifests.map((each) => environmentOf(each, targetOf(each))),
  );
  const isAtHome =
    others.length === 0 &&
    environment?.cluster === cluster.key &&
    environment.namespace === (request.namespace ?? environment.namespace);
  return { cluster, objects, environment: isAtHome ? environment : undefined };
}

/** Of a build, only what its own kustomization gives is the application's: not a base as it is written. */
function environmentOf({ document: { source } }: Manifest, target: FileTarget | undefined) {
  const { environment, isPartOfBuild } = target ?? {};
  if (!environment || !isPartOfBuild) return environment;
  const isWhole = [source.file, source.builtBy].some((each) =>
    isSameFile(environment.source, each),
  );
  return isWhole ? environment : undefined;
}

/** Objects of an application join it, so that they are pruned when they leave its source. */
export async function planBatch(
  { cluster, objects, environment }: Batch,
  options: ApplyOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const plan = await (environment && (options.fieldManager ?? FIELD_MANAGER) === FIELD_MANAGER
    ? planMembers(cluster, environment, objects, options, signal)
    : planApply(cluster, objects, options, signal));
  return options.recreate ? withRecreations(plan, signal) : plan;
}

export async function readManifests(
  host: ProjectHost,
  { source, asInEditor }: Pick<BatchRequest, 'source' | 'asInEditor'>,
  signal: AbortSignal,
): Promise<readonly Manifest[]> {
  if ('length' in source) return source;
  const editor = asInEditor && {
    openText: host.openText,
    dialect: host.dialect(),
    variablesFor: host.variablesOf,
  };
  return readInput(
    { ...editor, ...source, trusted: host.isTrusted(), kustomizeFlags: host.kustomizeFlags() },
    signal,
  );
}

/** Each manifest's target. It is looked up once for a file, however many objects that has. */
export function targetsOf(
  { targetOf }: Pick<BatchRequest, 'targetOf'>,
  manifests: readonly Manifest[],
): (manifest: Manifest) => FileTarget | undefined {
  const targets = new Map(filesOf(manifests).map((file) => [file, targetOf?.(file)]));
  return (manifest) => targets.get(fileOf(manifest));
}

const fileOf = ({ document }: Manifest) => writtenFileOf(document.source) ?? '';

export function filesOf(manifests: readonly Manifest[]): string[] {
  return [...new Set(manifests.map(fileOf))].filter(Boolean);
}

function withTarget(
  host: ProjectHost,
  entry: ResolvedManifest,
  target: FileTarget | undefined,
): ResolvedManifest {
  if (!target) return entry;
  const { ref, manifest } = entry;
  const ignored = ignoredBy(target);
  const file = () => host.displayPath(fileOf(manifest));
  const noticed = (code: NoticeCode, message: string) => ({
    ...entry,
    ignored,
    notices: [{ code, ref, message }],
  });
  if (target.cluster !== ref.cluster)
    return noticed(
      'OtherTarget',
      `${file()} is meant for ${describeDestination(target)}, not for ${ref.cluster}`,
    );
  if (target.environment && !environmentOf(manifest, target))
    return noticed(
      'PartOfBuild',
      `${file()} is only a part of what ${describeSet(target.environment)} is built from`,
    );
  return { ...entry, ignored };
}

/** An editor's text as an input. A kustomization stands for its folder. */
export function inputOfSource(source: Source): ManifestInput {
  const { file, selection } = source;
  if (!file || !isKustomization(file)) return { texts: [source] };
  if (selection) throw new OpsError('InvalidArgument', `${file} can only be built whole.`);
  return { paths: [file] };
}

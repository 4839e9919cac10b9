// The one way in for manifests: what a source gives, and where each of its objects goes.
import * as vscode from 'vscode';
import {
  describeSet,
  FIELD_MANAGER,
  isKustomization,
  planApply,
  planMembers,
  type ApplyOptions,
  type Plan,
  OpsError,
  readInput,
  resolveManifests,
  writtenFileOf,
  type Cluster,
  type Manifest,
  type ManifestInput,
  type ResolvedManifest,
  type Source,
} from '../../ops';
import type { Environment } from '../applications/settings';
import type { Services } from '../window/services';
import { openDocumentOf, uriOf } from './open-manifests';
import { describeDestination, FileTargets, type FileTarget } from './targets';
import { editorDialect, TemplateVariables, variablesIn } from './variables';

/** A source's objects, each with its place on one cluster. */
export interface Batch {
  readonly cluster: Cluster;
  readonly objects: readonly ResolvedManifest[];
  /** Set if all of them are this environment's, and go where it does. */
  readonly environment?: Environment;
}

export interface Reading {
  /** Texts, files, folders and URLs, or the objects that were already read from them. */
  readonly source: ManifestInput | readonly Manifest[];
  /**
   * Whether what the editor knows of a file counts: its unsaved text, variables, target and ignore
   * lists. A call with arguments says all of that itself.
   */
  readonly asInEditor: boolean;
  /** The target and the ignore lists count even so. */
  readonly keepsTargets?: boolean;
  /** Says all of that instead. */
  readonly environment?: Environment;
}

export interface BatchRequest extends Reading {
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
  services: Services,
  request: BatchRequest,
  signal: AbortSignal,
): Promise<Batch> {
  const manifests = await readManifests(services, request, signal);
  if (manifests.length === 0) throw new OpsError('InvalidManifest', 'The input holds no object.');
  const targetOf = targetsOf(services, request, manifests);
  const aliases = new Set(manifests.map((each) => targetOf(each)?.cluster));
  const cluster = await request.open(aliases.size === 1 ? [...aliases][0] : undefined);

  let asked: Promise<string> | undefined;
  const namespace = async (manifest: Manifest) => {
    const target = targetOf(manifest);
    const own = target?.cluster === cluster.alias ? target.namespace : undefined;
    return request.namespace ?? own ?? (asked ??= request.askNamespace?.(cluster));
  };
  const placed = await resolveManifests(cluster, manifests, { ...request, namespace }, signal);
  const objects = placed.map((each) => withTarget(each, targetOf(each.manifest)));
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
  return !isPartOfBuild || [source.file, source.builtBy].includes(environment?.source)
    ? environment
    : undefined;
}

/** Objects of an application join it, so that they are pruned when they leave its source. */
export function planBatch(
  { cluster, objects, environment }: Batch,
  options: ApplyOptions,
  signal: AbortSignal,
): Promise<Plan> {
  return environment && (options.fieldManager ?? FIELD_MANAGER) === FIELD_MANAGER
    ? planMembers(cluster, environment, objects, options, signal)
    : planApply(cluster, objects, options, signal);
}

export async function readManifests(
  services: Services,
  { source, asInEditor, environment }: Reading,
  signal: AbortSignal,
): Promise<readonly Manifest[]> {
  if ('length' in source) return source;
  const editor: ManifestInput = {
    openText: (file) => openDocumentOf(file)?.getText(),
    dialect: editorDialect(),
    variablesFor: (file) => services.use(TemplateVariables).of(file ? uriOf(file) : undefined),
  };
  const trusted = vscode.workspace.isTrusted;
  const variables = environment?.variables ? vscode.Uri.file(environment.variables) : undefined;
  const deployed: ManifestInput | undefined = environment && {
    dialect: editor.dialect,
    variablesFor: () => variablesIn(variables, vscode.Uri.file(environment.source), asInEditor),
  };
  return readInput({ ...(asInEditor && editor), ...deployed, ...source, trusted }, signal);
}

/** Each manifest's target. It is looked up once for a file, however many objects that has. */
export function targetsOf(
  services: Services,
  { asInEditor, keepsTargets, environment }: Omit<Reading, 'source'>,
  manifests: readonly Manifest[],
): (manifest: Manifest) => FileTarget | undefined {
  if (environment) return () => ({ ...environment, environment, onSave: false });
  const fileOf = ({ document }: Manifest) => writtenFileOf(document.source);
  const files = asInEditor || keepsTargets ? [...new Set(manifests.map(fileOf))] : [];
  const targets = new Map(
    files.map((file) => [file, file ? services.use(FileTargets).of(uriOf(file)) : undefined]),
  );
  return (manifest) => targets.get(fileOf(manifest));
}

function withTarget(entry: ResolvedManifest, target: FileTarget | undefined): ResolvedManifest {
  if (!target) return entry;
  const { ignoreLabels, ignoreAnnotations, ignoreFields } = target;
  const { ref, manifest } = entry;
  const ignored = { ignoreLabels, ignoreAnnotations, ignoreFields };
  const file = () => vscode.workspace.asRelativePath(writtenFileOf(manifest.document.source) ?? '');
  const noticed = (code: string, message: string) => ({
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

/** The files that a batch came from. */
export function urisOf({ objects }: Batch): vscode.Uri[] {
  const files = new Set(objects.map(({ manifest }) => writtenFileOf(manifest.document.source)));
  return [...files].filter((file) => file !== undefined).map(uriOf);
}

/** An editor's text as an input. A kustomization stands for its folder. */
export function inputOfSource(source: Source): ManifestInput {
  const { file, selection } = source;
  if (!file || !isKustomization(file)) return { texts: [source] };
  if (selection) throw new OpsError('InvalidArgument', `${file} can only be built whole.`);
  return { paths: [file] };
}

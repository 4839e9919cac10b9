import type * as vscode from 'vscode';
import {
  DriftFollower,
  LatestQueue,
  loadBatch,
  mapInSlices,
  Timer,
  type Cluster,
  type Disposable,
  type LiveSyncStatus,
  type Manifest,
} from '../../ops';
import { OpenManifests } from '../manifests/open-manifests';
import { projectOf } from '../manifests/project-host';
import { FileTargets } from '../manifests/targets';
import type { Services } from '../window/services';
import { marksOf, type DriftMarks } from './marks';

const TYPING_PAUSE_MS = 700;
const LIVE_PAUSE_MS = 300;
export const MOST_FOLLOWED = 200;

export interface FileReport {
  /** The version of the text that it is about. */
  readonly version: number;
  readonly cluster: string;
  readonly objects: readonly (DriftMarks & { readonly syncStatus: LiveSyncStatus })[];
}

/** Keeps one open file compared with its target, once that is connected. */
export class FileDrift implements Disposable {
  report?: FileReport;

  readonly #stopping = new AbortController();
  readonly #updates = new LatestQueue();
  readonly #timer = new Timer(() => this.#updates.run(() => this.#update()));
  #follower?: DriftFollower;

  constructor(
    private readonly services: Services,
    private readonly document: vscode.TextDocument,
    private readonly changed: () => void,
  ) {
    this.refresh();
  }

  /** Waits until the typing stops. */
  textChanged(): void {
    this.#timer.debounce(TYPING_PAUSE_MS);
  }

  refresh(): void {
    this.#timer.start(LIVE_PAUSE_MS);
  }

  async #update(): Promise<void> {
    const { signal } = this.#stopping;
    const report = await this.#compare(signal).catch(() => undefined);
    if (signal.aborted || report === this.report) return;
    this.report = report;
    this.changed();
  }

  async #compare(signal: AbortSignal): Promise<FileReport | undefined> {
    const { services, document } = this;
    const { version } = document;
    const { manifests = [] } = (await services.use(OpenManifests).read(document)) ?? {};
    const { cluster: alias = 'default', isPartOfBuild } =
      services.use(FileTargets).of(document.uri) ?? {};
    const cluster =
      manifests.length > 0 && !isPartOfBuild ? await services.clusters.connected(alias) : undefined;
    signal.throwIfAborted();
    const follower = this.#follow(cluster);
    if (!follower) return undefined;

    const source = manifests.slice(0, MOST_FOLLOWED);
    const syncStatuses = new Map<Manifest, LiveSyncStatus>();
    const project = projectOf(services);
    const { objects } = await loadBatch(
      project,
      {
        source,
        targetOf: project.targetOf,
        allowUnserved: true,
        open: () => follower.cluster,
        onFault: (error, manifest) =>
          syncStatuses.set(manifest, { manifest, state: 'unknown', error }),
      },
      signal,
    );
    for (const each of await follower.compare(objects, signal))
      syncStatuses.set(each.manifest, each);
    const marked = await mapInSlices(
      source.flatMap((manifest) => syncStatuses.get(manifest) ?? []),
      async (syncStatus) => ({ syncStatus, ...(await marksOf(syncStatus)) }),
    );
    return { version, cluster: alias, objects: marked };
  }

  #follow(cluster: Cluster | undefined): DriftFollower | undefined {
    if (cluster === this.#follower?.cluster) return this.#follower;
    this.#follower?.dispose();
    return (this.#follower = cluster && new DriftFollower(cluster, () => this.refresh()));
  }

  dispose(): void {
    this.#stopping.abort();
    this.#timer.dispose();
    this.#follower?.dispose();
  }
}

import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Entry, ToHost, ToPage } from '../../../webview/volume/protocol';
import { ContainerFiles, fileUri, type FileAddress } from '../../editor/pods/container-files';
import { OpenSessions } from '../../editor/pods/open-sessions';
import { runInteractively } from '../../editor/ui/notify';
import type { Services } from '../../editor/window/services';
import {
  count,
  describeRef,
  formatQuantity,
  inListingOrder,
  isNearlyFull,
  listRemoteFiles,
  localTime,
  messageWithHint,
  readFileSizes,
  readFileSystemUsage,
  toOpsError,
  wholePercent,
  type ContainerAccess,
  type Disposable,
  type FileSystemUsage,
  type Meter,
  type Ref,
} from '../../ops';
import type { Panel, PanelKind, PanelRequest, Presenter } from '../panels/panel';

const MOST_ENTRIES = 2000;

interface VolumeRequest extends PanelRequest {
  readonly claim: Ref;
}

/** A container that has the volume mounted. */
export interface VolumeAccess {
  readonly entry: ContainerAccess;
  readonly path: string;
  /** The helper pod, if it is one. It is disposed of when the tab closes. */
  readonly helper?: Disposable;
}

/** It does not come back after a reload, because its way to the volume has ended by then. */
export function volumePage(access: VolumeAccess): PanelKind<VolumeRequest> {
  return {
    page: 'volume',
    hasFind: true,
    describe: ({ claim }) => ({ title: `Files of ${claim.name}`, subject: describeRef(claim) }),
    present: (services, panel) => new VolumePresenter(services, panel, access),
  };
}

class VolumePresenter implements Presenter {
  readonly #session: vscode.Disposable;
  #reading = new AbortController();
  #steps: readonly string[] = [];
  #entries: readonly Entry[] = [];

  constructor(
    private readonly services: Services,
    private readonly panel: Panel<VolumeRequest, ToPage>,
    private readonly access: VolumeAccess,
  ) {
    const { permit } = access.entry;
    services.use(ContainerFiles).accept(permit);
    this.#session = services
      .use(OpenSessions)
      .add({ kind: 'volume', cluster: permit.cluster, close: () => void panel.tab.dispose() });
  }

  async receive(message: ToHost): Promise<void> {
    switch (message.type) {
      case 'ready': {
        const { entry, helper } = this.access;
        const through = `Through ${helper ? 'the helper pod' : 'the pod'} ${entry.permit.ref.name}`;
        this.panel.post({ type: 'volume', name: this.panel.request.claim.name, through });
        return this.#show(this.#steps);
      }
      case 'refresh':
        return this.#show(this.#steps);
      case 'up':
        return this.#show(this.#steps.slice(0, message.depth));
      case 'upload':
        await runInteractively('copyTo', {
          ...this.#target(),
          toDirectory: this.#at(this.#steps).path,
        });
        return this.#show(this.#steps);
      case 'open':
      case 'download':
        return this.#take(message.type, message.name);
    }
  }

  dispose(): void {
    this.#reading.abort();
    this.#session.dispose();
    this.access.helper?.dispose();
  }

  async #take(how: 'open' | 'download', name: string): Promise<void> {
    const entry = this.#entries.find((each) => each.name === name);
    if (!entry) return;
    const steps = [...this.#steps, name];
    const address = this.#at(steps);
    if (how === 'download')
      return runInteractively('copyFrom', { ...this.#target(), from: address.path });
    if (entry.isFolder) return this.#show(steps);
    const uri = await fileUri(this.access.entry.permit.cluster, address);
    await vscode.commands.executeCommand('vscode.open', uri);
  }

  #target() {
    const { cluster, namespace, pod: name, container } = this.#at([]);
    return { cluster, namespace, name, container };
  }

  #at(steps: readonly string[]): FileAddress {
    const { permit, container } = this.access.entry;
    const { namespace = '', name: pod } = permit.ref;
    const path = posix.join(this.access.path, ...steps);
    return { cluster: permit.cluster.key, namespace, pod, container, path };
  }

  async #show(steps: readonly string[]): Promise<void> {
    this.#reading.abort();
    const { signal } = (this.#reading = new AbortController());
    const address = this.#at(steps);
    try {
      const entry = await this.services.use(ContainerFiles).entryFor(address);
      const [files, sizes, usage] = await Promise.all([
        listRemoteFiles(entry, address.path, signal),
        readFileSizes(entry, address.path, signal),
        readFileSystemUsage(entry, this.access.path, signal),
      ]);
      if (signal.aborted) return;
      const entries = inListingOrder(files)
        .slice(0, MOST_ENTRIES)
        .map(({ name, kind }) => {
          const stat = sizes.get(name);
          const size = stat && kind === 'file' ? formatBytes(stat.size) : '';
          const modified = stat ? localTime(stat.modified).slice(0, 'YYYY-MM-DD hh:mm'.length) : '';
          return { name, isFolder: kind === 'folder', size, modified };
        });
      [this.#steps, this.#entries] = [steps, entries];
      const more = files.length - entries.length;
      this.panel.post({ type: 'folder', steps, entries, more, usage: usage && meterOf(usage) });
    } catch (error) {
      if (signal.aborted) return;
      this.panel.post({ type: 'failed', reason: messageWithHint(toOpsError(error)) });
    }
  }
}

function formatBytes(bytes: number): string {
  return bytes < 1024 ? count(bytes, 'byte') : formatQuantity('ephemeral-storage', bytes);
}

function meterOf({ used, available }: FileSystemUsage): Meter {
  const share = used / (used + available || 1);
  return {
    text: `${wholePercent(share)}% full: ${formatBytes(used)} used, ${formatBytes(available)} free`,
    used: share,
    tone: isNearlyFull(share) ? 'warning' : undefined,
    hover: "Of the file system that holds the volume. A folder of a node shares the node's disk.",
  };
}

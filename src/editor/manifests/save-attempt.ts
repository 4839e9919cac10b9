import * as vscode from 'vscode';
import {
  allowSaves,
  conflictsOf,
  describeRef,
  describeSet,
  inputOfSource,
  isSameFile,
  kustomizationAbove,
  listSome,
  loadBatch,
  messageWithHint,
  OpsError,
  planBatch,
  questionBeforeSave,
  toOpsError,
  withDeadline,
  type FileTarget,
  type Outcome,
  type SaveRoute,
  type Source,
} from '../../ops';
import { warnOfPods } from '../health/pod-warnings';
import { notify, runInteractively } from '../ui/notify';
import { withoutProgress } from '../ui/prompts';
import { PROTECTION_WORDS } from '../ui/text';
import type { Services } from '../window/services';
import { commitPlan } from '../writes/commit';
import { saveConsentsOf } from './consent';
import type { ApplyOnSave, SaveResult } from './on-save';
import { fileOf } from './open-manifests';
import { ApplyProblems } from './problems';
import { projectOf } from './project-host';
import { recreateOffer } from './recreate-offer';
import { FileTargets } from './targets';

const LONGEST_SECONDS = 60;

/** Applies one saved file, or says why it did not. */
export class SaveAttempt {
  constructor(
    private readonly services: Services,
    private readonly queue: ApplyOnSave,
  ) {}

  async run(saved: Saved): Promise<SaveResult | undefined> {
    const target = this.services.use(FileTargets).of(saved.uri);
    if (!target?.onSave) return undefined;
    if (!(await saved.isManifest)) {
      const reason = 'The file is not a manifest any more.';
      return this.queue.resultOf(saved.uri) && { state: 'held', reason };
    }
    if (target.environment && target.isPartOfBuild) {
      const reason = `This file is a part of the build of ${describeSet(target.environment)}. Apply that instead.`;
      return { state: 'held', reason };
    }
    const root = vscode.workspace.getWorkspaceFolder(saved.uri)?.uri.fsPath;
    const kustomization = target.rule && (await kustomizationAbove(saved.uri.fsPath, root));
    if (kustomization) {
      const file = vscode.workspace.asRelativePath(kustomization);
      return { state: 'held', reason: `This file is a part of ${file}. Apply that instead.` };
    }
    this.queue.show(saved.uri, { state: 'applying' });
    const late = () =>
      new OpsError('Timeout', `${target.cluster} did not finish in ${LONGEST_SECONDS} s.`);
    try {
      return await withDeadline(LONGEST_SECONDS, late, this.queue.signal, (signal) =>
        this.#apply(saved, target, signal),
      );
    } catch (thrown) {
      return this.#failed(saved.uri, toOpsError(thrown));
    }
  }

  async #apply(
    saved: Saved,
    target: FileTarget,
    signal: AbortSignal,
  ): Promise<SaveResult | undefined> {
    const { services } = this;
    const cluster = await services.clusters.open(target.cluster);
    const protection = PROTECTION_WORDS[await cluster.connection.protection()];
    if (protection)
      return { state: 'held', reason: `Apply-on-save is off: ${cluster.alias} is ${protection}.` };
    const route = { file: saved.uri.toString(), target, server: cluster.connection.server };
    const question = await questionBeforeSave(saveConsentsOf(services), route);
    if (question) return this.#ask(question, saved.uri, route);

    services.clusters.connections.allowLogin(cluster.alias);
    const project = projectOf(services);
    const request = { source: inputOfSource(saved.source), asInEditor: true, open: () => cluster };
    const batch = await loadBatch(project, { ...request, targetOf: project.targetOf }, signal);
    const plan = await planBatch(batch, { validate: true, adopt: false }, signal);
    if (this.queue.hasNewer(saved.uri)) return { state: 'applying' };
    // The status bar shows how it goes, as a notification on each save would be in the way.
    const how = { origin: 'applyOnSave', signal, work: withoutProgress(signal) } as const;
    const committing = commitPlan(services, plan, how);
    const outcomes = await services.use(ApplyProblems).about(batch.objects, committing);
    warnOfPods(outcomes);
    return { state: 'applied', outcomes };
  }

  /** The question does not hold the queue: it may stay unanswered for hours. */
  #ask(question: string, uri: vscode.Uri, route: SaveRoute): SaveResult {
    notify('warning', question, {
      'Allow and Apply': async () => {
        await allowSaves(saveConsentsOf(this.services), route);
        const document = await vscode.workspace.openTextDocument(uri);
        if (!document.isDirty) this.queue.saved(document);
      },
      'Turn Off for This File': () => this.services.use(FileTargets).setOnSave(uri, false),
    });
    return { state: 'held', reason: question };
  }

  async #failed(uri: vscode.Uri, error: OpsError): Promise<SaveResult> {
    this.services.log.warn(`Apply on save of ${fileOf(uri)}: ${error.code}: ${error.message}`);
    if (!error.outcomes) await this.services.use(ApplyProblems).reportError(error);
    const written = error.outcomes?.filter(mayHaveWritten) ?? [];
    if (written.length > 0) return appliedInPart(error, written);
    const conflicts = error.outcomes?.some((outcome) => conflictsOf(outcome.error).length > 0);
    if (conflicts || error.code === 'Blocked') {
      notify('warning', `Not applied on save. ${error.message}`, {
        Preview: () => runInteractively('apply', { source: fileOf(uri) }),
      });
      return { state: 'held', reason: error.message };
    }
    const inProblems = isSameFile(fileOf(uri), error.location?.file);
    const offer = recreateOffer(error, () =>
      runInteractively('apply', { source: fileOf(uri), recreate: true }),
    );
    if (!inProblems || Object.keys(offer).length > 0)
      notify('error', `Not applied on save. ${messageWithHint(error)}`, offer);
    return { state: 'failed', reason: messageWithHint(error) };
  }
}

function mayHaveWritten({ action, changeId }: Outcome): boolean {
  return changeId !== undefined && ['created', 'configured', 'unknown'].includes(action);
}

/** What goes into a new Namespace, or is of a new kind, can be tried only once that exists. */
function appliedInPart(error: OpsError, written: readonly Outcome[]): SaveResult {
  const what = written.map(({ ref, action }) => `${describeRef(ref)} ${action}`);
  const reason = `Applied in part on save: ${listSome(what)}. ${messageWithHint(error)}`;
  const changeId = written[0]?.changeId;
  notify('error', reason, { Undo: () => runInteractively('undo', { changeId }) });
  return { state: 'partial', reason };
}

interface Saved {
  readonly uri: vscode.Uri;
  readonly source: Source;
  readonly isManifest: Promise<boolean>;
}

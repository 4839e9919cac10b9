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
} from '../../ops';
import { warnOfPods } from '../health/pod-warnings';
import { notify, runInteractively } from '../ui/notify';
import { withoutProgress } from '../ui/prompts';
import { PROTECTION_WORDS } from '../ui/text';
import type { Services } from '../window/services';
import { commitPlan } from '../writes/commit';
import { saveConsentsOf } from './consent';
import type { Save, SaveResult } from './on-save';
import { fileOf } from './open-manifests';
import { ApplyProblems } from './problems';
import { projectOf } from './project-host';
import { recreateOffer } from './recreate-offer';
import { FileTargets } from './targets';

const LONGEST_SECONDS = 60;
const ALLOWED_BUT_UNSAVED =
  'Apply-on-save is now allowed. The file has unsaved changes, so save it to apply it.';

/** Applies one saved file, or says why it did not. */
export class SaveAttempt {
  constructor(
    private readonly services: Services,
    private readonly save: Save,
  ) {}

  async run(): Promise<SaveResult | undefined> {
    const { save } = this;
    const target = this.services.use(FileTargets).of(save.uri);
    if (!target?.onSave) return undefined;
    if (!(await save.isManifest)) {
      const reason = 'The file is not a manifest any more.';
      return save.lastResult() && { state: 'held', reason };
    }
    if (target.environment && target.isPartOfBuild) {
      const reason = `This file is a part of the build of ${describeSet(target.environment)}. Apply that instead.`;
      return { state: 'held', reason };
    }
    const root = vscode.workspace.getWorkspaceFolder(save.uri)?.uri.fsPath;
    const kustomization = target.rule && (await kustomizationAbove(save.uri.fsPath, root));
    if (kustomization) {
      const file = vscode.workspace.asRelativePath(kustomization);
      return { state: 'held', reason: `This file is a part of ${file}. Apply that instead.` };
    }
    save.show({ state: 'applying' });
    const late = () =>
      new OpsError('Timeout', `${target.cluster} did not finish in ${LONGEST_SECONDS} s.`);
    try {
      return await withDeadline(LONGEST_SECONDS, late, save.signal, (signal) =>
        this.#apply(target, signal),
      );
    } catch (thrown) {
      return this.#failed(toOpsError(thrown));
    }
  }

  async #apply(target: FileTarget, signal: AbortSignal): Promise<SaveResult | undefined> {
    const { services, save } = this;
    const cluster = await services.clusters.open(target.cluster);
    const protection = PROTECTION_WORDS[await cluster.connection.protection()];
    if (protection)
      return { state: 'held', reason: `Apply-on-save is off: ${cluster.alias} is ${protection}.` };
    const route = { file: save.uri.toString(), target, server: cluster.connection.server };
    const question = await questionBeforeSave(saveConsentsOf(services), route);
    if (question) return this.#ask(question, route);

    services.clusters.connections.allowLogin(cluster.alias);
    const project = projectOf(services);
    const request = { source: inputOfSource(save.source), asInEditor: true, open: () => cluster };
    const batch = await loadBatch(project, { ...request, targetOf: project.targetOf }, signal);
    const plan = await planBatch(batch, { validate: true, adopt: false }, signal);
    if (save.hasNewer()) return { state: 'applying' };
    // The status bar shows how it goes, as a notification on each save would be in the way.
    const how = { origin: 'applyOnSave', signal, work: withoutProgress(signal) } as const;
    const committing = commitPlan(services, plan, how);
    const outcomes = await services.use(ApplyProblems).about(batch.objects, committing);
    warnOfPods(outcomes);
    return { state: 'applied', outcomes };
  }

  /** The question does not hold the queue: it may stay unanswered for hours. */
  #ask(question: string, route: SaveRoute): SaveResult {
    const { uri } = this.save;
    notify('warning', question, {
      'Allow and Apply': async () => {
        await allowSaves(saveConsentsOf(this.services), route);
        const document = await vscode.workspace.openTextDocument(uri);
        if (document.isDirty) {
          this.save.show({ state: 'held', reason: ALLOWED_BUT_UNSAVED });
          notify('info', ALLOWED_BUT_UNSAVED);
        } else this.save.repeat(document);
      },
      'Turn Off for This File': () => this.services.use(FileTargets).setOnSave(uri, false),
    });
    return { state: 'held', reason: question };
  }

  async #failed(error: OpsError): Promise<SaveResult> {
    const { uri } = this.save;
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

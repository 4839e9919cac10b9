// Takes two twins through a history: plain helm does each step on one, and Kube Ops on the other.
import { chartFolder } from '../charts';
import { tempFile } from '../files';
import type { History, Step } from './histories';
import { productAt, type Run } from './product';
import {
  differencesFromTwin,
  unrestored,
  unreviewedDeletions,
  untrueOutcomes,
  writesIn,
  type Undone,
} from './rules';
import {
  DEED_NAMES,
  doAsColleague,
  FOREIGN,
  handEditsIn,
  installCrdsFolder,
  makeWayFor,
  openSite,
  RELEASE,
  type Site,
} from './site';
import { keyOf, NAMESPACE, stateOf, type Revision, type State } from './state';

interface Both<T> {
  ours: T;
  twin: T;
}

export interface Verdict {
  breaches: string[];
  /** What the step turned out to exercise. None if it had nothing to act on. */
  features: string[];
  /** Helm failed where the history did not mean it to, so the twins have no common future. */
  parting?: Error;
}

const IDLE: Verdict = { breaches: [], features: [] };

export class Twins {
  /** The states after each successful run, as far back as helm has records. */
  #deployments: Both<State>[] = [];
  #isDeployed = false;
  /** Our last run, if no other run has come after it. */
  #last?: Undone & { changeId: string; what: string; twinRevision?: Revision };
  readonly #deeds = new Set<string>();
  readonly #foreign = new Set<string>();
  readonly #spared = new Set<string>();

  private constructor(
    private readonly history: History,
    private readonly isHelm4: boolean,
    private readonly sites: Both<Site>,
    private readonly product: Awaited<ReturnType<typeof productAt>>,
    private now: Both<State>,
  ) {}

  static async open(context, { program, version }, accounts: string, history: History) {
    const open = () => openSite(context, program, accounts, history);
    const [ours, twin] = await Promise.all([open(), open()]);
    const product = await productAt(context, program, ours);
    const sites = { ours, twin };
    return new Twins(history, version.startsWith('4'), sites, product, await statesOf(sites));
  }

  async take(step: Step): Promise<Verdict> {
    if (DEED_NAMES.includes(step.do)) return this.#colleague(step.do);
    if (step.do === 'upgrade') return this.#upgrade(step);
    if (step.do === 'undo') return this.#undo();
    if (step.do === 'rollback') return this.#rollback(step.back);
    if (!this.now.twin.latest) return IDLE;
    return step.do === 'uninstall' ? this.#uninstall() : this.#uninstallKeepingHistory();
  }

  /** Helm 4 stops at fields that someone else has set. */
  get #forceConflicts(): boolean {
    return this.isHelm4 && (this.#deeds.has('edit') || this.#deeds.has('scale'));
  }

  get #forceFlags(): string[] {
    return this.#forceConflicts ? ['--force-conflicts'] : [];
  }

  async #colleague(deed: string): Promise<Verdict> {
    const [keys] = await Promise.all(
      [this.sites.ours, this.sites.twin].map((site) => doAsColleague(deed, site)),
    );
    if (keys.length === 0) return IDLE;
    this.#deeds.add(deed);
    this.#last?.deeds.add(deed);
    for (const key of deed === 'intrude' ? keys : []) {
      this.#foreign.add(key);
      this.#spared.add(key);
    }
    this.now = await statesOf(this.sites);
    return { breaches: [], features: [deed] };
  }

  async #upgrade(step: Step & { do: 'upgrade' }): Promise<Verdict> {
    const { history, sites, now } = this;
    const { set, resetValues, parts, fault } = step;
    const lacksNamespace = !now.twin.objects.has(
      keyOf({ ...NAMESPACE, name: sites.twin.namespace }),
    );
    const byHelm = async (site: Site) => {
      if (this.isHelm4 && history.hasCrdsFolder) await installCrdsFolder(site);
      return site.helm(
        ...['upgrade', '--install', RELEASE, chartFolder(step, history, site)],
        `--values=${tempFile('values.json', JSON.stringify(set))}`,
        resetValues ? '--reset-values' : '--reset-then-reuse-values',
        ...(lacksNamespace ? ['--create-namespace'] : []),
        ...this.#forceFlags,
      );
    };
    const chart = chartFolder(step, history, sites.ours);
    const verdict = await this.#compare(
      fault ? 'failure' : now.twin.deployed ? 'upgrade' : 'install',
      byHelm(sites.twin),
      this.product.upgrade({ chart, set, resetValues, forceConflicts: this.#forceConflicts }),
      fault && (() => byHelm(sites.ours)),
    );
    const hasSubchart = this.now.twin.deployed?.members.some((key) => key.endsWith('/db'));
    const features = fault
      ? [`failure in ${fault.place}`]
      : [
          ...parts,
          `subchart ${hasSubchart ? 'on' : 'off'}`,
          ...(history.hasCrdsFolder ? ['crds folder'] : []),
          ...(lacksNamespace ? ['missing namespace'] : []),
        ];
    return { ...verdict, features: verdict.parting ? [] : [...verdict.features, ...features] };
  }

  #rollback(back: number) {
    const earlier = this.#deployments.filter(
      ({ twin }) => twin.latest.number !== this.now.twin.deployed?.number || this.#hasFailed,
    );
    const to = earlier.at(-1 - (back % earlier.length));
    if (!to) return IDLE;
    return this.#compare(
      'rollback',
      this.#helmRollback(to.twin.latest),
      this.product.rollback({
        toRevision: to.ours.latest.number,
        forceConflicts: this.#forceConflicts,
      }),
    );
  }

  get #hasFailed(): boolean {
    return this.now.twin.latest?.status === 'failed';
  }

  async #helmRollback(to: Revision) {
    if (!this.isHelm4) await makeWayFor(to, this.sites.twin, this.now.twin);
    return this.sites.twin.helm('rollback', RELEASE, String(to.number), ...this.#forceFlags);
  }

  #uninstall() {
    const byHelm = this.sites.twin.helm('uninstall', RELEASE);
    return this.#compare('uninstall', byHelm, this.product.uninstall());
  }

  async #uninstallKeepingHistory(): Promise<Verdict> {
    const errors = await Promise.all(
      Object.values(this.sites).map((site) => site.helm('uninstall', RELEASE, '--keep-history')),
    );
    this.now = await statesOf(this.sites);
    [this.#last, this.#isDeployed] = [undefined, false];
    return { breaches: [], features: ['kept history'], parting: errors.find(Boolean) };
  }

  async #undo(): Promise<Verdict> {
    const last = this.#last;
    if (!last) return IDLE;
    const undoing = this.product.undo(last.changeId, { forceConflicts: this.#forceConflicts });
    if (last.what === 'uninstall') {
      const { error, reviewWrites, writes } = await undoing;
      const isRefused = /cannot be undone/.test(error?.message);
      const breaches = [
        ...(isRefused ? [] : [`the undo of an uninstall gave ${error ?? 'no error'}`]),
        ...writesIn([...reviewWrites, ...writes], 'the undo of an uninstall'),
      ];
      return { breaches, features: ['undo of uninstall'] };
    }
    const beforeUndo = this.now.ours;
    for (const key of last.before.objects.keys())
      if (!last.lastGood?.deployed.members.includes(key)) this.#spared.add(key);
    // No revision holds what was edited by hand, so on the twin that is done again.
    const handEdits = handEditsIn(last.before, this.sites.ours);
    const editAgain = () => Promise.all(handEdits.map((it) => doAsColleague(it, this.sites.twin)));
    const byHelm = last.twinRevision
      ? this.#helmRollback(last.twinRevision).finally(editAgain)
      : this.sites.twin.helm('uninstall', RELEASE);
    const { breaches, features, parting } = await this.#compare('undo', byHelm, undoing);
    this.#last = undefined;
    const { error } = await undoing;
    // A change can be undone even where a plain rollback fails.
    if (error && parting) breaches.push(`the undo failed: ${error.message}`);
    if (!error)
      breaches.push(...unrestored(last, beforeUndo, this.now.ours, this.sites.ours, this.#foreign));
    features.push(`undo of ${last.what}`, ...(handEdits.length ? ['undo to a hand edit'] : []));
    return { breaches, features, parting };
  }

  /** A step that is meant to fail has `failByHelm`, which makes the same failure on our side. */
  async #compare(
    what: string,
    byHelm: Promise<Error | undefined>,
    byUs: Promise<Run>,
    failByHelm?: () => Promise<unknown>,
  ): Promise<Verdict> {
    const before = this.now.ours;
    const twinHad = foreignOn(this.now.twin);
    const lastGood = this.#isDeployed ? this.#deployments.at(-1) : undefined;
    const [helmError, run] = await Promise.all([byHelm, byUs]);
    this.now = await statesOf(this.sites);
    const breaches = [
      ...writesIn(run.reviewWrites, 'the review'),
      ...unreviewedDeletions(run, before, this.now.ours, this.#foreign),
      ...untrueOutcomes(run, before, this.now.ours),
    ];
    const features = [what, ...(this.#forceConflicts ? ['forced conflicts'] : [])];
    if (foreignOn(this.now.twin) < twinHad) features.push(`${what} that endangers others' objects`);
    if (run.error && !helmError)
      return { features, breaches: [`helm succeeded, and we: ${run.error.message}`, ...breaches] };
    if (helmError && !failByHelm) return { breaches, features: [], parting: helmError };
    if (failByHelm && !(helmError && run.error)) breaches.push('the faulty chart was installed');

    const { changeId } = run;
    const twinRevision = lastGood?.twin.latest;
    const goal =
      before.latest?.status === 'deployed'
        ? { lastGood: before, deeds: new Set<string>() }
        : { lastGood: lastGood?.ours, deeds: new Set(this.#deeds) };
    this.#last = { what, changeId, before, twinRevision, ...goal };
    if (run.error && run.writes.length === 0) {
      if (!/nothing was changed/i.test(run.error.message))
        breaches.push(`we changed nothing, and said: ${run.error.message}`);
      // Helm has left a failed revision, which we now need too.
      await failByHelm();
      this.now = await statesOf(this.sites);
      this.#last = undefined;
      features.push('refusal');
    }
    if (!helmError) {
      this.#isDeployed = this.now.twin.deployed !== undefined;
      this.#deployments = this.#isDeployed ? [...this.#deployments, this.now] : [];
    }
    for (const key of this.now.ours.deployed?.members ?? []) this.#spared.delete(key);
    const [ours, twin] = ['ours', 'twin'].map((side) => ({
      state: this.now[side],
      place: this.sites[side],
    }));
    return { features, breaches: [...breaches, ...differencesFromTwin(ours, twin, this.#spared)] };
  }
}

const foreignOn = ({ objects }: State) =>
  [...objects.keys()].filter((key) => key.endsWith(`/${FOREIGN}`)).length;

async function statesOf(sites: Both<Site>): Promise<Both<State>> {
  const [ours, twin] = await Promise.all([stateOf(sites.ours), stateOf(sites.twin)]);
  return { ours, twin };
}

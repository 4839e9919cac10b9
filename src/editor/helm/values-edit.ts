import {
  changedValues,
  decodeText,
  OpsError,
  parseValue,
  planUpgrade,
  printYaml,
  readRelease,
  RELEASE,
  revisionsOfRelease,
  SECRET,
  type Cluster,
  type KubeObject,
  type ReleaseName,
} from '../../ops';
import { clusterAt, type DocumentAddress } from '../documents/address';
import { DraftSlot } from '../documents/drafts';
import type { TabText } from '../documents/secret-tabs';
import { showError } from '../ui/notify';
import { withProgress } from '../ui/prompts';
import type { Services } from '../window/services';
import { commitAndFollow } from '../writes/commit';
import { usersHelm } from './program';

/** The revision that a text is an edit of. */
interface Base {
  readonly revision: number;
  /** Its record's. A release that is installed anew has the same numbers. */
  readonly uid?: string;
  /** The text that was last put forward as the next revision. */
  readonly proposed?: string;
}

export interface ValuesAddress
  extends ReleaseName, Pick<DocumentAddress, 'cluster' | 'server'>, Omit<Base, 'proposed'> {
  /** Tells apart two tabs of one revision. */
  readonly tab: string;
}

interface State {
  content: Buffer;
  base: Base;
  /** The text of the values that the release has, as far as this tab knows. */
  applied?: string;
}

/** What one tab of values holds. It outlives the window in the editor's secret storage. */
export class ValuesEdit implements TabText {
  /** Until it is written, it must not look newer than the editor's own backup of unsaved text. */
  mtime = 0;
  #state?: Promise<State>;
  #isDiscarded = false;
  readonly #place: DocumentAddress;
  readonly #slot: DraftSlot;

  constructor(
    private readonly services: Services,
    private readonly address: ValuesAddress,
    private readonly onApplied: () => void,
  ) {
    const { cluster, server, namespace, name, tab } = address;
    // Values may be secret, so their draft is kept as a Secret's is.
    this.#place = { cluster, server, object: { ...SECRET, namespace, name }, key: tab };
    this.#slot = new DraftSlot(services.context, this.#place);
  }

  async read(): Promise<Uint8Array> {
    return (await this.#load()).content;
  }

  async write(content: Uint8Array): Promise<void> {
    await this.#keep({ content: Buffer.from(content) });
    this.mtime = Date.now();
  }

  async isDraft(): Promise<boolean> {
    // Values that cannot be read have not been edited.
    const state = await this.#load().catch(() => undefined);
    return state !== undefined && decodeText(state.content) !== state.applied;
  }

  propose(): void {
    this.#upgrade().catch((error: unknown) => showError(this.services, error));
  }

  discard(): Promise<void> {
    this.#isDiscarded = true;
    return this.#slot.clear();
  }

  #load(): Promise<State> {
    return (this.#state ??= this.#restore().catch((error: unknown) => {
      this.#state = undefined;
      throw error;
    }));
  }

  async #restore(): Promise<State> {
    const { content, base } = (await this.#slot.read()) ?? {};
    if (content && base) {
      const { applied, ...spec } = base.spec as Base & Pick<State, 'applied'>;
      return { content, base: spec, applied };
    }
    const cluster = await clusterAt(this.services.clusters, this.#place);
    const { record } = await readRelease(cluster, this.address, cluster.connection.closed);
    const { config = {} } = record;
    const { revision, uid } = this.address;
    const text = Object.keys(config).length > 0 ? printYaml(config) : '';
    return { content: Buffer.from(text), base: { revision, uid }, applied: text };
  }

  async #keep(change: Partial<State>): Promise<void> {
    const { content, base: from, applied } = Object.assign(await this.#load(), change);
    const spec = { ...from, applied };
    const base: KubeObject = { ...RELEASE, metadata: { name: this.address.name }, spec };
    if (!this.#isDiscarded) await this.#slot.write({ content, base });
  }

  async #upgrade(): Promise<void> {
    const { services } = this;
    const { namespace, name } = this.address;
    const { content, base: before } = await this.#load();
    const proposed = decodeText(content);
    const cluster = await clusterAt(services.clusters, this.#place);
    const { closed } = cluster.connection;
    const target = { cluster, namespace, name, helm: usersHelm() };
    const { plan, base } = await withProgress(
      `Dry run of release ${name} on ${cluster.alias}`,
      async (signal) => ({
        base: await currentBase(cluster, target, before, signal),
        plan: await planUpgrade(
          target,
          { set: proposed, resetValues: true, pruneKinds: [] },
          signal,
        ),
      }),
    );
    await commitAndFollow(services, plan, {
      origin: 'document',
      asking: { by: 'diff', action: `Upgrade on ${cluster.alias}`, typeNames: true },
      follow: true,
      work: async (title, write) => {
        await this.#keep({ base: { ...base, proposed } });
        return withProgress(title, write);
      },
    });
    await this.#keep({ applied: proposed });
    this.onApplied();
    // If this read fails, the next save finds the new revision by the values that were proposed.
    await currentBase(cluster, target, { ...base, proposed }, closed).then(
      (made) => this.#keep({ base: made }),
      () => undefined,
    );
  }
}

/** The newest revision, if it is the base or came from this tab. An upgrade that fails makes one too. */
async function currentBase(
  cluster: Cluster,
  { namespace, name }: ReleaseName,
  base: Base,
  signal: AbortSignal,
): Promise<Base> {
  const { revision, uid } =
    (await revisionsOfRelease(cluster, { namespace, name }, signal)).at(-1) ?? {};
  if (revision === base.revision && uid === (base.uid ?? uid)) return { revision, uid };
  if (revision === base.revision + 1 && base.proposed !== undefined) {
    const { record } = await readRelease(cluster, { namespace, name, revision }, signal);
    const changed = changedValues(record.config, valuesIn(base.proposed));
    if (changed.length === 0) return { revision, uid };
  }
  throw new OpsError(
    'Conflict',
    `These values are of revision ${base.revision}, and release ${name} has changed since.`,
    { hint: 'Open its values again, and repeat the edit there.' },
  );
}

function valuesIn(text: string): unknown {
  try {
    return parseValue(text.replace(/^---\s*$(?![^])/m, ''));
  } catch {
    // The parser's message would quote the values. A text is equal to no revision's.
    return text;
  }
}

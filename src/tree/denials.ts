import { setTimeout as sleep } from 'node:timers/promises';
import type { Services } from '../editor/window/services';
import type { Subject } from '../editor/window/subject';
import {
  deniedAbilities,
  NAMESPACE,
  readAccessRules,
  sameKind,
  type Ability,
  type AccessRules,
  type Cluster,
  type Disposable,
} from '../ops';
import type { TreeEntry } from './node';

/** A role that was granted shows in the menus after at most this long. */
const REVIEW_MS = 60_000;
const PATIENCE_MS = 400;

/** One namespace's rules, and what each of its rows was told. */
interface Review {
  readonly key: string;
  readonly namespace: string;
  readonly rows: Map<TreeEntry, string>;
  /** Ends when the rules have been read. */
  asked?: Promise<void>;
  answer?: { readonly cluster: Cluster; readonly rules: AccessRules };
}

/** What RBAC surely forbids on a tree's rows. No row waits for it: until it is known, all is allowed. */
export class Denials implements Disposable {
  readonly #reviews = new Map<string, Review>();
  readonly #ended = new AbortController();
  readonly #listening: Disposable;
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly services: Services,
    private readonly redraw: (rows: TreeEntry[]) => void,
  ) {
    this.#listening = services.onDidChangeClusters(() => this.refresh());
  }

  of(row: TreeEntry): Ability[] {
    const { subject } = row.node;
    if (!subject?.type) return [];
    const review = this.#reviewOf(subject);
    // A list of namespaces must not cost a request for each.
    const isNamespace = subject.name !== undefined && sameKind(subject.type, NAMESPACE);
    if (!isNamespace) review.asked ??= this.#ask(review);
    const denied = deniedBy(review, subject);
    review.rows.set(row, denied.join());
    return denied;
  }

  /** For a key, or a menu that is about to open. It waits a moment for rules that are not known yet. */
  async soonOf(subject: Subject | undefined): Promise<Ability[]> {
    if (!subject?.type) return [];
    const review = this.#reviewOf(subject);
    review.asked ??= this.#ask(review);
    await Promise.race([review.asked, sleep(PATIENCE_MS)]);
    return deniedBy(review, subject);
  }

  /** Any namespace's rules include those that hold everywhere. */
  #reviewOf({ cluster: key, namespace = 'default' }: Subject): Review {
    const id = JSON.stringify([key, namespace]);
    const review: Review = this.#reviews.get(id) ?? { key, namespace, rows: new Map() };
    this.#reviews.set(id, review);
    this.#timer ??= setInterval(() => this.#askAgain(), REVIEW_MS);
    return review;
  }

  /** Each namespace's rules are read again, at the latest when one of its rows is next drawn. */
  refresh(): void {
    for (const review of this.#reviews.values()) review.asked = undefined;
    this.#askAgain();
  }

  /** Only where something is left out. What is offered in vain, the server refuses. */
  #askAgain(): void {
    for (const [id, review] of this.#reviews) {
      for (const row of review.rows.keys()) if (!row.isAttached) review.rows.delete(row);
      if (review.rows.size === 0) this.#reviews.delete(id);
      else if ([...review.rows.values()].some(Boolean)) review.asked = this.#ask(review);
    }
  }

  async #ask(review: Review): Promise<void> {
    try {
      const cluster = await this.services.clusters.reopen(review.key);
      const rules = await readAccessRules(cluster, review.namespace, this.#ended.signal);
      review.answer = { cluster, rules };
    } catch {
      review.answer = undefined;
    }
    const stale = [...review.rows].filter(
      ([row, told]) => row.isAttached && deniedBy(review, row.node.subject).join() !== told,
    );
    if (stale.length > 0) this.redraw(stale.map(([row]) => row));
  }

  dispose(): void {
    clearInterval(this.#timer);
    this.#ended.abort();
    this.#listening.dispose();
  }
}

function deniedBy({ answer }: Review, { type, name }: Partial<Subject> = {}): Ability[] {
  const resource = type && answer?.cluster.discovery.known.find((each) => sameKind(each, type));
  return answer && resource ? deniedAbilities(answer.rules, resource, name) : [];
}

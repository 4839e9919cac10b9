import * as vscode from 'vscode';
import { isNamespaceName } from '../../editor/connection/namespaces';
import { answersTo } from '../../editor/ui/answers';
import { literal, type Choice, type Remark } from '../../editor/ui/prompts';
import {
  cancelled,
  hasCode,
  isEveryday,
  listSome,
  parseSearch,
  pluralTitle,
  rankMatches,
  toOpsError,
  typeKey,
  type Cluster,
  type Resource,
  type Search,
} from '../../ops';
import { objectChoices, type Call, type Picked } from '../framework';

/** More than this cannot be scanned by eye, and would slow each keystroke. */
const MOST_SHOWN = 200;

type Found = readonly Choice<Picked>[] | 'loading' | 'forbidden';

function choicesOf(found: Found): readonly Choice<Picked>[] {
  return typeof found === 'string' ? [] : found;
}

function whyEmpty({ namespace }: Search, forbidden: readonly Resource[]): Remark {
  if (forbidden.length === 0) return { label: 'Nothing matches' };
  const where = namespace ? `in ${namespace}` : 'across namespaces';
  return {
    label: namespace
      ? 'Nothing matches among the objects that you are allowed to list'
      : 'Type a namespace first, as in team/name',
    detail: `You are not allowed to list these ${where}: ${listSome(forbidden.map(pluralTitle), 3)}.`,
  };
}

/** A quick pick over the everyday kinds, or over the one kind that the text starts with. */
export async function searchObjects(
  call: Call,
  cluster: Cluster,
  kinds: readonly Resource[],
  title: string,
): Promise<Picked> {
  const box = vscode.window.createQuickPick<Choice<Picked> | Remark>();
  const closed = new AbortController();
  const loaded = new Map<string, Found>();
  const answers = answersTo(call.services, 'object', cluster.alias);
  try {
    const { id = '', value } = await new Promise<Choice<Picked>>((resolve, reject) => {
      /** Starts to load what it does not have yet. */
      const found = (resource: Resource, namespace?: string): Found => {
        const key = `${typeKey(resource)} ${namespace ?? ''}`;
        const known = loaded.get(key);
        if (known) return known;
        const settle = (result: Found) => {
          loaded.set(key, result);
          if (!closed.signal.aborted) render();
        };
        loaded.set(key, 'loading');
        objectChoices(call, cluster, [resource], namespace, closed.signal).then(
          (choices) => settle(choices.flatMap((choice) => (choice.value ? [choice] : []))),
          (error: unknown) =>
            hasCode(error, 'Forbidden') ? settle('forbidden') : reject(toOpsError(error)),
        );
        return 'loading';
      };
      /** A user may be allowed in a namespace that no list of namespaces shows. */
      const foundFor = (resource: Resource, { namespace = '' }: Search): Found => {
        const usual = found(resource);
        if (usual === 'loading' || !resource.namespaced || !isNamespaceName(namespace))
          return usual;
        const isCovered = choicesOf(usual).some(({ value }) =>
          value.namespace?.startsWith(namespace),
        );
        return isCovered ? usual : found(resource, namespace);
      };
      const render = () => {
        const search = parseSearch(box.value, kinds);
        const searched = search.resource ? [search.resource] : kinds.filter(isEveryday);
        const lists = searched.map((resource) => foundFor(resource, search));
        const ranked = rankMatches(lists.flatMap(choicesOf), ({ value }) => value, search);
        const recent = (box.value ? [] : answers.earlier).flatMap(
          ({ text }) => ranked.find(({ id }) => id === text) ?? [],
        );
        const matches = [...new Set([...recent, ...ranked])];
        box.busy = lists.includes('loading');
        box.title =
          matches.length > MOST_SHOWN
            ? `${title} (${MOST_SHOWN} of ${matches.length} shown)`
            : title;
        const forbidden = searched.filter((_, index) => lists[index] === 'forbidden');
        const shown =
          matches.length > 0 || box.busy
            ? matches.slice(0, MOST_SHOWN)
            : [whyEmpty(search, forbidden)];
        box.items = shown.map((item) => ({ ...literal(item), alwaysShow: true }));
      };
      box.placeholder = 'web, deploy/web, shop/web or deploy/shop/web';
      box.onDidChangeValue(render);
      box.onDidAccept(() => {
        const [item] = box.selectedItems;
        if (item?.value) resolve(item);
      });
      box.onDidHide(() => reject(cancelled()));
      render();
      box.show();
    });
    await answers.note({ text: id });
    return value;
  } finally {
    closed.abort();
    box.dispose();
  }
}

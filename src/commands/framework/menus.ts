import { whenClause, type RowFilter } from '../../tree/traits';
import { ATTENTION_VIEW, PAGE_IN_FRONT, ROW_PAGES, ROW_VIEWS } from '../../tree/view-ids';

export interface Menu {
  /** VS Code's id of the menu: `editor/title`. */
  readonly menu: string;
  readonly when: string;
  readonly group?: string;
  /** The rows that `when` tests for, if it is in a row's menu. */
  readonly rows?: RowFilter;
}

export interface Keybinding {
  readonly key: string;
  readonly win?: string;
  readonly mac?: string;
  readonly when: string;
  /** `orElse` has the other commands with this key, for the rows that this one does not take. */
  readonly args?: {
    readonly keyInView: string;
    readonly orElse?: readonly string[];
    readonly key?: string;
  };
}

/** The sections of a row's context menu, from top to bottom. */
const SECTIONS = ['inspect', 'access', 'change', 'edit', 'view', 'danger'] as const;

interface Placement {
  readonly section: (typeof SECTIONS)[number];
  readonly order?: number;
  /** Also a button on the row. Keep it to the two or three commonest actions of a kind. */
  readonly inline?: boolean;
  /** In the "More" submenu, which keeps the main one short. */
  readonly more?: boolean;
  /** In the "Develop" submenu, which has all that joins local code to a workload. */
  readonly develop?: boolean;
}

export const ROW_MENU = 'view/item/context';
const PAGE_MENU = 'webview/context';
export const MORE_MENU = 'kubeops.more';
export const DEVELOP_MENU = 'kubeops.develop';

const isOneOf = (key: string, values: readonly string[]) =>
  `${key} =~ /^(${values.join('|').replaceAll('.', '\\.')})$/`;
const PAGES = ROW_PAGES.map((page) => `kubeops.${page}`);

/** Where a row can have the row commands: by menu, the `when` clause. */
export const ROW_PLACES = {
  [ROW_MENU]: isOneOf('view', ROW_VIEWS),
  [PAGE_MENU]: isOneOf('webviewId', PAGES),
};

/** Puts a command on the rows that pass the filter, in every view and page of objects. */
export function onRows({
  section,
  order = 5,
  inline,
  more,
  develop,
  ...filter
}: RowFilter & Placement): Menu[] {
  const when = whenClause(filter);
  const rank = SECTIONS.indexOf(section) + 1;
  const entry = { group: `${rank}_${section}@${order}`, rows: filter };
  const submenu = develop ? DEVELOP_MENU : more && MORE_MENU;
  const entries = submenu
    ? [{ ...entry, menu: submenu, when }]
    : Object.entries(ROW_PLACES).map(([menu, place]) => ({
        ...entry,
        menu,
        when: `${place} && ${when}`,
      }));
  // A problem's row has buttons of its own.
  const asButton = `${ROW_PLACES[ROW_MENU]} && ${when} && !(${whenClause({ on: ['problem'] })})`;
  const button = { menu: ROW_MENU, when: asButton, group: `inline@${rank}${order}`, rows: filter };
  return inline ? [...entries, button] : entries;
}

/** Makes a command a button on the rows of Needs Attention, and by default the first of their menu. */
export function onProblems(filter: RowFilter, order: number, inMenu = true): Menu[] {
  const when = `view == ${ATTENTION_VIEW} && ${whenClause({ on: ['problem'], ...filter })}`;
  const groups = [`inline@${order}`, ...(inMenu ? [`0_problem@${order}`] : [])];
  return groups.map((group) => ({ menu: ROW_MENU, when, group }));
}

/** A key for every system, or one that only macOS gets. */
export type RowKey = string | { readonly mac: string };

/** Binds keys on the row with the focus. They are reversed, as menus show a command's last key. */
export function onKeys(
  keys: readonly RowKey[],
  when?: string,
  args?: { key: string },
): Keybinding[] {
  const places = [
    ...ROW_VIEWS.map((view) => [view, `focusedView == ${view} && listFocus`] as const),
    // A page keeps to itself the keys that are pressed anywhere but on a row.
    [PAGE_IN_FRONT, `${isOneOf('activeWebviewPanelId', PAGES)} && !focusedView && !listFocus`],
  ] as const;
  return keys.toReversed().flatMap((key) =>
    places.map(([keyInView, place]) => ({
      ...(typeof key === 'string' ? { key } : { key: '', ...key }),
      when: [place, '!inputFocus', when].filter(Boolean).join(' && '),
      args: { keyInView, ...args },
    })),
  );
}

/** Puts a command in a view's title bar: as a button, or with `order` left out, under "…". */
export function onViewTitle(view: string, order?: number): Menu[] {
  return [
    {
      menu: 'view/title',
      when: `view == ${view}`,
      group: order === undefined ? undefined : `navigation@${order}`,
    },
  ];
}

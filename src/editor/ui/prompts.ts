import * as vscode from 'vscode';
import { cancelled, onAbort, toOpsError } from '../../ops';
import { localFolder } from '../window/local-paths';
import type { Answer, Answers } from './answers';
import { askInDialog } from './dialog';
import { ProgressNotification } from './progress';
import { withoutIcons, withoutLinks } from './text';

// Each prompt rejects with `Cancelled` when it is dismissed, so a command reads as its happy path.

export interface Choice<T> extends vscode.QuickPickItem {
  readonly value: T;
  /** What it is remembered by, if not by its label. */
  readonly id?: string;
}

/** A line that cannot be chosen. */
export type Remark = vscode.QuickPickItem & { readonly value?: never };

export type Choices<T> = readonly (Choice<T> | Remark)[];

interface PickOptions<T> {
  readonly title: string;
  readonly placeholder?: string;
  /** Offers what was typed as a choice too. */
  readonly typed?: (text: string) => Choice<T> | undefined;
  /** What a text stands for, where the editor's own ranking would put something else first. */
  readonly best?: (text: string) => T | undefined;
  /** Puts earlier answers first, and notes this one. Never for a question that asks for consent. */
  readonly answers?: Answers;
  /** Only the exact text is taken. Enter on a choice that merely matches it puts that into the box. */
  readonly isVerbatim?: boolean;
  /**
   * Stays open when the focus goes elsewhere. A step after a typed answer needs this: between two
   * prompts the focus is back in the tree, which takes it again if it is being redrawn.
   */
  readonly sticky?: boolean;
  /** It may catch keys that were meant for something else, so Enter after typing only clears the text. */
  readonly distrustsTyping?: boolean;
  readonly signal?: AbortSignal;
}

export function separator(label: string): Remark {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}

/** Opens at once, and is busy while `choices` load. Their texts are literal: use `iconPath`. */
export async function pick<T>(
  choices: Choices<T> | ((signal: AbortSignal) => Promise<Choices<T>>),
  options: PickOptions<T>,
): Promise<T> {
  const { answer, value } = await choose(choices, options);
  await options.answers?.note(answer);
  return value;
}

/** A choice, with what it is remembered by. */
type Offer<T> = Choice<T> & { readonly answer: Answer };

function offerOf<T>(choice: Choice<T>, isTyped?: true): Offer<T> {
  return { ...literal(choice), answer: { text: choice.id ?? choice.label, isTyped } };
}

/** An earlier answer that is no longer among the choices is offered only if it was typed. */
function recentFirst<T>(
  choices: Choices<T>,
  { answers, typed }: PickOptions<T>,
): (Offer<T> | Remark)[] {
  const all = choices.map((each) => ('value' in each ? offerOf(each as Choice<T>) : literal(each)));
  const recent = (answers?.earlier ?? []).flatMap(({ text, isTyped }) => {
    const listed = all.find((each) => 'answer' in each && each.answer.text === text);
    const again = isTyped && typed?.(text);
    return listed ?? (again ? offerOf(again, true) : []);
  });
  if (recent.length === 0) return all;
  const rest = all.filter((each) => !recent.includes(each));
  const hasHeading = rest[0]?.kind === vscode.QuickPickItemKind.Separator;
  return [separator('recently used'), ...recent, ...(hasHeading ? [] : [separator('')]), ...rest];
}

async function choose<T>(
  choices: Choices<T> | ((signal: AbortSignal) => Promise<Choices<T>>),
  options: PickOptions<T>,
): Promise<Offer<T>> {
  const {
    title,
    placeholder,
    typed,
    best,
    sticky = false,
    isVerbatim,
    distrustsTyping,
    signal,
  } = options;
  if (signal?.aborted) throw cancelled();
  const box = vscode.window.createQuickPick<Offer<T> | Remark>();
  const closed = new AbortController();
  const listening = signal && onAbort(signal, () => box.hide());
  Object.assign(box, {
    title,
    placeholder,
    ignoreFocusOut: sticky,
    matchOnDescription: true,
    busy: true,
  });
  let loaded: (Offer<T> | Remark)[] = [];
  const asTyped = () => {
    const own = box.value ? typed?.(box.value) : undefined;
    return own && offerOf(own, true);
  };
  const render = () => {
    const isNew = box.value && !loaded.some(({ label }) => label === box.value);
    const own = isNew ? asTyped() : undefined;
    const added = own ? [{ ...own, alwaysShow: true }] : [];
    box.items = isVerbatim ? [...added, ...loaded] : [...loaded, ...added];
  };
  try {
    return await new Promise<Offer<T>>((resolve, reject) => {
      box.onDidAccept(() => {
        const [selected] = box.selectedItems;
        // The list can be a few keys behind the text.
        const isOwn = selected ? !loaded.includes(selected) : isVerbatim;
        const item = isOwn ? asTyped() : selected;
        if (distrustsTyping && box.value) box.value = '';
        else if (!item || !('answer' in item)) return;
        else if (isVerbatim && box.value && box.value !== item.answer.text)
          box.value = item.answer.text;
        else resolve(item);
      });
      box.onDidHide(() => reject(cancelled()));
      if (typed) box.onDidChangeValue(render);
      box.onDidChangeValue((text) => {
        const meant = text ? best?.(text) : undefined;
        if (meant) box.activeItems = loaded.filter(({ value }) => value === meant);
      });
      box.show();
      Promise.resolve(typeof choices === 'function' ? choices(closed.signal) : choices).then(
        (items) => {
          if (closed.signal.aborted) return;
          loaded = recentFirst(items, options);
          box.busy = false;
          render();
        },
        (error: unknown) => reject(toOpsError(error)),
      );
    });
  } finally {
    closed.abort();
    listening?.dispose();
    box.dispose();
  }
}

/** Those that are `picked` start ticked. */
export async function pickMany<T>(
  choices: Choices<T>,
  { title, placeholder }: Pick<PickOptions<T>, 'title' | 'placeholder'>,
): Promise<T[]> {
  const options = {
    title,
    placeHolder: placeholder,
    canPickMany: true,
    ignoreFocusOut: true,
  } as const;
  const ticked = await vscode.window.showQuickPick(choices.map(literal), options);
  if (!ticked) throw cancelled();
  return ticked.flatMap((item) => ('value' in item ? [item.value as T] : []));
}

export function literal<T extends vscode.QuickPickItem>(item: T): T {
  const { label, description, detail } = item;
  return {
    ...item,
    label: withoutIcons(label),
    description: description && withoutIcons(description),
    detail: detail && withoutIcons(detail),
  };
}

interface AskOptions extends Omit<vscode.InputBoxOptions, 'validateInput'> {
  /** Starts with the latest answer in place of `value`, and notes this one. */
  readonly answers?: Answers;
  /** Says what is wrong with the text, if anything. */
  readonly check?: (text: string) => string | vscode.InputBoxValidationMessage | undefined;
}

export async function ask({ check, prompt, answers, ...options }: AskOptions): Promise<string> {
  const text = await vscode.window.showInputBox({
    ignoreFocusOut: true,
    ...options,
    value: answers?.earlier[0]?.text ?? options.value,
    prompt: prompt && withoutLinks(prompt),
    validateInput: (value) => {
      const problem = check?.(value);
      if (typeof problem === 'string') return withoutLinks(problem);
      return problem && { ...problem, message: withoutLinks(problem.message) };
    },
  });
  if (text === undefined) throw cancelled();
  await answers?.note({ text, isTyped: true });
  return text;
}

/** The paths of what the user chose in the system's dialog. */
export async function choosePaths(
  options: vscode.OpenDialogOptions,
): Promise<[string, ...string[]]> {
  const chosen = await vscode.window.showOpenDialog({ defaultUri: localFolder(), ...options });
  const [first, ...others] = chosen?.map(({ fsPath }) => fsPath) ?? [];
  if (first === undefined) throw cancelled();
  return [first, ...others];
}

/** A modal question whose one button is `action`. */
export async function confirm(
  question: string,
  action: string,
  details: readonly string[] = [],
): Promise<void> {
  if (!(await askInDialog(question, details.join('\n\n'), [action]))) throw cancelled();
}

export type Report = (message: string, increment?: number) => void;

/** Shows cancellable progress for `work`. Work that ends at once shows nothing. */
export async function withProgress<T>(
  title: string,
  work: (signal: AbortSignal, report: Report) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const onCancel = () => controller.abort(cancelled());
  const shown = new ProgressNotification({ title: withoutLinks(title), onCancel });
  try {
    return await work(controller.signal, (message, increment) =>
      shown.report(withoutLinks(message), increment),
    );
  } finally {
    shown.dispose();
  }
}

/** Stands in for `withProgress` where no person waits. */
export function withoutProgress(signal: AbortSignal): typeof withProgress {
  return (_title, task) => task(signal, () => undefined);
}

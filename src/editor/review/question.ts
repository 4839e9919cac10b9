import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { cancelled, count, messagesOf, type Cluster, type Notice } from '../../ops';
import { pick, separator, type Choice, type Remark } from '../ui/prompts';

/** A new quick pick would dismiss the one that is open. */
export const inTurn = pLimit(1);

interface Question<T> {
  readonly cluster: Cluster;
  readonly title: string;
  readonly summary?: string;
  readonly isProtected: boolean;
  readonly isUnbidden?: boolean;
  readonly choices: readonly Choice<T>[];
  readonly notices: readonly Notice[];
  readonly remarks?: readonly Remark[];
}

/** A quick pick and not a dialog, so that a diff can be scrolled while it is open. */
export async function askQuestion<T>(question: Question<T>, signal: AbortSignal): Promise<T> {
  const { cluster, title, summary, isProtected, isUnbidden, choices, notices } = question;
  const cancel = { label: 'Cancel', iconPath: new vscode.ThemeIcon('close'), value: undefined };
  const warnings = messagesOf(notices);
  const items = [
    // An Enter that was meant for something else must not answer these.
    ...(isProtected || isUnbidden ? [cancel, ...choices] : [...choices, cancel]),
    ...(warnings.length > 0 ? [separator(count(warnings.length, 'warning'))] : []),
    ...warnings.flatMap(warningLines),
    ...(question.remarks ?? []),
  ];
  const placeholder = isProtected
    ? `${cluster.alias} is protected. Nothing happens until you confirm.`
    : summary;
  const options = { title, placeholder, sticky: true, distrustsTyping: isUnbidden, signal };
  const answer = await pick<T | undefined>(items, options);
  if (answer === undefined) throw cancelled();
  return answer;
}

/** A quick pick cuts long lines, so a warning is wrapped over as many as it needs. */
function warningLines(warning: string): Remark[] {
  const lines = warning.replace(/\s+/g, ' ').match(/\S.{0,72}(?= |$)|\S{1,73}/g) ?? [];
  return lines.map((label, index) => ({
    label,
    iconPath: new vscode.ThemeIcon(index === 0 ? 'warning' : 'blank'),
  }));
}

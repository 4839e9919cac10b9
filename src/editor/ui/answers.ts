import { maskText } from '../../ops';
import type { Services } from '../window/services';

const ANSWERS_KEY = 'answers.v1';
const COMMANDS_KEY = 'commandHistory.v1';
const MOST = { questions: 200, answers: 5, commands: 30 };

export interface Answer {
  /** A choice's `id` or label, or what was typed. */
  readonly text: string;
  readonly isTyped?: boolean;
}

/** What the user has answered to one question before. A prompt offers these first. */
export interface Answers {
  /** The latest is first. */
  readonly earlier: readonly Answer[];
  note(answer: Answer): Thenable<void>;
}

type Stored = readonly (readonly [question: string, answers: readonly Answer[]])[];

/** `question` is what is asked, and then whatever its answer depends on: `'namespace', alias`. */
export function answersTo({ context }: Services, ...question: readonly string[]): Answers {
  const key = JSON.stringify(question);
  const stored = () => new Map(context.workspaceState.get<Stored>(ANSWERS_KEY));
  return {
    earlier: stored().get(key) ?? [],
    async note(answer) {
      if (answer.isTyped && holdsCredential(answer)) return;
      const all = stored();
      const answers = withLatest(all.get(key) ?? [], answer, MOST.answers);
      all.delete(key);
      const kept = [[key, answers], ...all].slice(0, MOST.questions);
      await context.workspaceState.update(ANSWERS_KEY, kept);
    },
  };
}

/**
 * The commands that were run in containers. Not every password in one can be recognised, so they are
 * kept in secret storage. As in a shell, one that starts with a space is not kept.
 */
export async function commandHistory({ context: { secrets } }: Services): Promise<Answers> {
  const stored = async () => JSON.parse((await secrets.get(COMMANDS_KEY)) ?? '[]') as Answer[];
  return {
    earlier: await stored(),
    async note(answer) {
      if (answer.text.startsWith(' ') || holdsCredential(answer)) return;
      const kept = withLatest(await stored(), answer, MOST.commands);
      await secrets.store(COMMANDS_KEY, JSON.stringify(kept));
    },
  };
}

export async function forgetAnswers({ context }: Services): Promise<void> {
  await context.workspaceState.update(ANSWERS_KEY, undefined);
  await context.secrets.delete(COMMANDS_KEY);
}

function holdsCredential({ text }: Answer): boolean {
  return maskText(text) !== text;
}

function withLatest(earlier: readonly Answer[], latest: Answer, most: number): Answer[] {
  return [latest, ...earlier.filter(({ text }) => text !== latest.text)].slice(0, most);
}

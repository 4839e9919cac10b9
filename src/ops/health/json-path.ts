import { messageOf, OpsError, toPlainJson, type KubeObject } from '../model';

const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/;
const DECIMAL = /(?<=[=<>]\s*)-?\d+\.\d+/;
const DOTTED_NAME = /(\.\.?)((?:\\.|[^\s.[\]()=!<>,*'"&|\\{}])+)/;
const TOKEN = new RegExp(`${QUOTED.source}|${DECIMAL.source}|${DOTTED_NAME.source}`, 'g');

/**
 * kubectl's dialect as RFC 9535 has it. There the braces, the `$` and the first dot are optional,
 * and a name after a dot may hold `-`, `/` and `\.`.
 */
function toStandard(path: string): string {
  const bare = path
    .trim()
    .replace(/^\{(.*)\}$/s, '$1')
    .trim()
    .replace(/^\$/, '');
  const rooted = /^[.[]/.test(bare) ? bare : `.${bare}`;
  const bracketed = rooted.replace(TOKEN, (token, dots?: string, name?: string) =>
    name === undefined
      ? token
      : `${dots === '..' ? dots : ''}[${JSON.stringify(name.replace(/\\(.)/g, '$1'))}]`,
  );
  return `$${bracketed}`;
}

/** Gives a function from an object to the values at `path`. */
export async function compileJsonPath(path: string): Promise<(object: KubeObject) => unknown[]> {
  const { compile } = await import('json-p3');
  try {
    const query = compile(toStandard(path));
    return (object) =>
      query.query(toPlainJson(object) as Parameters<typeof query.query>[0]).values();
  } catch (error) {
    // The library ends its message with a piece of the translated path, which the user never wrote.
    const problem = messageOf(error).replace(/ \('.*$/s, '');
    throw new OpsError('InvalidArgument', `${path} is not a valid JSONPath: ${problem}.`, {
      hint: 'Write it as for kubectl, such as {.status.phase}.',
    });
  }
}

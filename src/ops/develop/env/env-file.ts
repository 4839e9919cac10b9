import type { ContainerEnvironment } from './environment';
import type { Variable } from './variable';

const NAME = /^[-.\w]+$/;
const NEEDS_NO_QUOTES = /^[-\w.,:/@%+=]*$/;
const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r' };

/** The declared variables as Docker Compose reads them. What has no value to give becomes a comment. */
export function asEnvFile(
  { variables, unread, faults }: ContainerEnvironment,
  reveal: boolean,
): string {
  const declared = variables.filter(({ source }) => !['service', 'image'].includes(source.type));
  const lines = [
    ...[...faults, ...unread.map(({ why }) => why)].map(comment),
    ...declared.map((variable) => lineOf(variable, reveal)),
  ];
  return lines.map((line) => `${line}\n`).join('');
}

const comment = (text: string) => `# ${text.replace(/\s+/g, ' ')}`;

function lineOf({ name, value, unknown = '', isSecret }: Variable, reveal: boolean): string {
  if (value === undefined) return comment(`${name} is left out. ${unknown}`);
  if (isSecret && !reveal) return comment(`${name} is left out. It comes from a Secret.`);
  if (!NAME.test(name)) return comment(`${name} is left out. An .env file cannot have that name.`);
  if (NEEDS_NO_QUOTES.test(value)) return `${name}=${value}`;
  if (!/['\r\n]|\\$/.test(value)) return `${name}='${value}'`;
  return `${name}="${value.replace(/["\\$\r\n]/g, (sign) => ESCAPES[sign] ?? `\\${sign}`)}"`;
}

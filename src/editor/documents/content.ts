import {
  entriesOf,
  isSecret,
  maskSecret,
  printYaml,
  revealSecret,
  withoutLastApplied,
  type KubeObject,
} from '../../ops';

interface Presentation {
  readonly key?: string;
  readonly revealed?: boolean;
  /** Marks the masked values that differ from this version's. */
  readonly since?: KubeObject;
}

/** The bytes of a live document. A key that the object lacks is empty. */
export function contentOf(object: KubeObject, { key, revealed, since }: Presentation): Buffer {
  if (key !== undefined) return entriesOf(object).get(key) ?? Buffer.alloc(0);
  const shown = revealed && isSecret(object) ? revealSecret(object) : maskSecret(object, since);
  const { apiVersion, kind, metadata, ...rest } = withoutLastApplied(shown);
  return Buffer.from(
    printYaml({ apiVersion, kind, metadata: { ...metadata, managedFields: undefined }, ...rest }),
  );
}

/** The editor drops a byte order mark, and gives all lines of a file one kind of ending. */
export function isTextOf(content: Uint8Array, text: string): boolean {
  const unified = (lines: string) => lines.replace(/\r\n?/g, '\n');
  return unified(new TextDecoder().decode(content)) === unified(text);
}

import { FIELD_MANAGER } from '../../model';
import type { ConflictCause, FieldConflict } from '../change';

export function conflictsOf(
  error: { readonly causes?: readonly ConflictCause[] } | undefined,
): FieldConflict[] {
  return (error?.causes ?? [])
    .filter(({ reason }) => reason === 'FieldManagerConflict')
    .map(({ field = '', message = '', found }) => {
      if (found) return { field, ...found };
      const [, owner = message, how = ''] = /"((?:[^"\\]|\\.)*)"(.*)/.exec(message) ?? [];
      return { field, owner, byUpdate: how.includes(' using ') };
    });
}

/** An apply under another manager's name stands for someone else, even if it was made from here. */
export function isOwnEdit({ owner, byUpdate }: FieldConflict, fieldManager: string): boolean {
  return byUpdate && (owner === fieldManager || `${owner}-`.startsWith(`${FIELD_MANAGER}-`));
}

export function describeConflict({ field, owner, displaced }: FieldConflict): string {
  const name = field.replace(/^\./, '');
  return `${displaced ? `${name} would remove ${displaced}, which` : name} is owned by ${owner}`;
}

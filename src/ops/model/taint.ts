import type { Taint, Toleration } from './api-types';

/** `dedicated=gpu:NoSchedule` */
export function formatTaint({ key, value, effect }: Pick<Taint, 'key'> & Partial<Taint>): string {
  return `${key}${value ? `=${value}` : ''}${effect ? `:${effect}` : ''}`;
}

export function tolerates(
  { key, effect, operator, value = '' }: Toleration,
  taint: Taint,
): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  if (operator === 'Gt') return Number(taint.value) > Number(value);
  if (operator === 'Lt') return Number(taint.value) < Number(value);
  return operator === 'Exists' || value === (taint.value ?? '');
}

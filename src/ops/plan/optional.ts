import { tolerating } from '../model';

/** For a read that only adds a warning: a user who may not make it can still make the change. */
export function ifReadable<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch(tolerating('Forbidden', 'NotFound'));
}

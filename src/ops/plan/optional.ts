import { hasCode } from '../model';

/** For a read that only adds a warning: a user who may not make it can still make the change. */
export async function ifReadable<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (hasCode(error, 'Forbidden', 'NotFound')) return undefined;
    throw error;
  }
}

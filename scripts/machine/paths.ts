import { homedir } from 'node:os';
import { join } from 'node:path';

export const ROOT = join(__dirname, '../..');

/** Where downloaded programs live. Every checkout shares it. */
export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'kubeops');

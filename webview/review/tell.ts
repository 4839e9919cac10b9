import { send } from '../shared/host';
import type { ToHost } from './protocol';

export const tell: (message: ToHost) => void = send;

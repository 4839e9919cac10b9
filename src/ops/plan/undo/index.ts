export { UNDO_MANAGER } from './ownership';
export * from './past';
export { describeLoss } from './recreate';
export * from './undo';

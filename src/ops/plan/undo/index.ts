export { restorePatch } from './inverse';
export * from './ownership';
export * from './past';
export { describeLoss } from './recreate';
export * from './undo';

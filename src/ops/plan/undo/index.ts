export * from './change';
export * from './past';
export * from './undo';

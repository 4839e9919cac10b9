export * from './containers';
export * from './debug';

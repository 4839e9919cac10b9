export * from './cluster';
export * from './commit';
export * from './connection';
export * from './model';
export * from './plan';

export * from './browse';
export * from './cluster';
export * from './commit';
export * from './connection';
export * from './health';
export * from './manifest';

export * from './model';
export * from './plan';
export * from './stream';

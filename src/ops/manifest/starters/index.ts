export * from './everyday';
export * from './from-schema';
export * from './starter';

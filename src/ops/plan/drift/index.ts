export * from './fields';
export * from './local';
export * from './take';

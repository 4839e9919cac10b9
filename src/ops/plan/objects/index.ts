export { hasContents } from './contents';
export * from './data';
export * from './delete';
export * from './edit';
export * from './metadata';
export * from './patch';
export * from './titles';

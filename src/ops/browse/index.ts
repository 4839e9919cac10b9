export * from './abilities';
export * from './containers';
export * from './follow-discovery';
export * from './kinds';
export * from './namespaces';
export * from './rows';
export * from './search';
export * from './summary';

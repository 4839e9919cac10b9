export {
  callOf,
  expectedOf,
  plainTitle,
  type Invocation,
  type Argument,
  type Call,
  type Param,
} from './call';
export type { CallPolicy } from './call-policy';
export * from './cluster-param';
export * from './declaration';
export * from './menus';
export * from './params';
export * from './perform';
export * from './pick-target';
export * from './schemas';
export * from './target-param';

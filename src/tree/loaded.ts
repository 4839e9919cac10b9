// What the views need only once they are in sight. It is not loaded during activation.
export { aliasesBranch } from './clusters';
export { environmentsBranch } from './environments';
export { pathToKind } from './kinds';
export { namespaceKey } from './namespaces';
export { problemsBranch } from './problems';

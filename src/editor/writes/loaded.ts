// What the listening features need only once something is written. It is not loaded during activation.
export { discardEdits, offerToApply, saveDocument } from '../documents/save';
export { SaveAttempt } from '../manifests/save-attempt';
export { confirmAccess } from '../review/question';
export { ReviewSession } from '../review/session';
export { offerRestarts } from '../workloads/restart-offer';

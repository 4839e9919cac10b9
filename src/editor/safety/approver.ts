import { describeRequest, hasCode, type ApprovalRequest } from '../../ops';
import { confirm } from '../prompts';
import { confirmOverDiff, previewWithProgress } from '../review';
import type { Services } from '../services';

export async function approve(services: Services, request: ApprovalRequest): Promise<boolean> {
  try {
    if (request.type === 'plan') {
      const { plan } = request;
      await confirmOverDiff(
        services,
        plan,
        await previewWithProgress(plan),
        `Confirm on ${plan.cluster.alias}`,
      );
    } else {
      const { alias } = request.cluster;
      await confirm(
        `${describeRequest(request)} on the protected cluster ${alias}?`,
        `Confirm on ${alias}`,
      );
    }
    return true;
  } catch (error) {
    if (hasCode(error, 'Cancelled')) return false;
    throw error;
  }
}

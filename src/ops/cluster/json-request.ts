import type { Request, Response, Transport } from '../connection';
import { OpsError, parseJson, stringifyJson } from '../model';

/** As `accept` of a list: its items' metadata, or the whole items where the server cannot do that. */
export const METADATA_ONLY =
  'application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io,application/json';

export interface JsonRequest extends Omit<Request, 'body'> {
  readonly body?: unknown;
}

interface JsonResponse extends Response {
  /** Undefined when the answer has no content. */
  readonly body: unknown;
}

export async function requestJson(
  transport: Transport,
  { body, headers, ...request }: JsonRequest,
): Promise<JsonResponse> {
  const response = await transport.request({
    ...request,
    headers: {
      accept: 'application/json',
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...headers,
    },
    body: body === undefined ? undefined : stringifyJson(body),
  });
  return { ...response, body: response.text ? parseAnswer(response.text, request) : undefined };
}

/** The parser's own message is dropped: it quotes the text, which may hold a Secret. */
export function parseAnswer(
  text: string,
  { path, method = 'GET' }: Pick<Request, 'path' | 'method'>,
): unknown {
  try {
    return parseJson(text);
  } catch {
    throw new OpsError('Unreachable', `The answer to ${path} is not JSON.`, {
      hint: 'Check that the URL is that of a Kubernetes API server, and that no proxy or login page answers in its place.',
      answerLost: method !== 'GET',
    });
  }
}

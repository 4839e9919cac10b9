import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { parse } from 'yaml';
import { filesOf } from '../../scripts/sandbox/layout';

export interface Listed {
  metadata: { name: string; namespace?: string };
}

const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io';

/** Bare requests to the sandbox, to set scenarios up and check them. It shares no code with `src`. */
export class Api {
  readonly server: string;
  readonly #agent: Agent;
  readonly #limit = pLimit(16);

  constructor(sandbox: string) {
    const files = filesOf(sandbox);
    const { clusters } = parse(readFileSync(files.kubeconfig, 'utf8')) as {
      clusters: [{ cluster: { server: string } }];
    };
    this.server = clusters[0].cluster.server;
    this.#agent = new Agent({
      keepAlive: true,
      // The API server closes a connection after 90 idle seconds, even as a request sets out on it.
      timeout: 60_000,
      ca: readFileSync(files.caCert),
      cert: readFileSync(files.clientCert),
      key: readFileSync(files.clientKey),
    });
  }

  async create(collection: string, objects: readonly object[]): Promise<void> {
    await Promise.all(objects.map((object) => this.send('POST', collection, object)));
  }

  async apply(collection: string, objects: readonly Listed[]): Promise<void> {
    const type = { 'content-type': 'application/apply-patch+yaml' };
    const pathOf = ({ metadata }: Listed) =>
      `${collection}/${metadata.name}?fieldManager=benchmark`;
    await Promise.all(objects.map((object) => this.send('PATCH', pathOf(object), object, type)));
  }

  async list(collection: string): Promise<Listed[]> {
    const answer = await this.send('GET', collection, undefined, { accept: METADATA_ONLY });
    return (JSON.parse(answer) as { items: Listed[] | null }).items ?? [];
  }

  /** A PATCH is a merge patch, and it is no failure to DELETE what is gone. */
  send(
    method: string,
    path: string,
    body?: object,
    more: OutgoingHttpHeaders = {},
  ): Promise<string> {
    return this.#limit(async () => {
      const content = body ? JSON.stringify(body) : '';
      const headers = {
        'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
        'content-length': Buffer.byteLength(content),
        'user-agent': 'benchmark',
        ...more,
      };
      const call = request(this.server + path, { method, headers, agent: this.#agent });
      const [response] = (await once(call.end(content), 'response')) as [IncomingMessage];
      const answer = await text(response);
      const status = response.statusCode ?? 0;
      if (status < 300 || (status === 404 && method === 'DELETE')) return answer;
      throw new Error(`${method} ${path} gave ${status}: ${answer}`);
    });
  }

  /** Passes on a request that came over plain HTTP, as the administrator. */
  relay({ url = '', method, headers }: IncomingMessage, answer: ServerResponse): void {
    const call = request(this.server + url, { method, headers, agent: this.#agent }, (response) => {
      answer.writeHead(response.statusCode ?? 502, response.headers).flushHeaders();
      response.pipe(answer);
    });
    call.on('error', () => answer.destroy()).end();
    answer.once('close', () => call.destroy());
  }

  close(): void {
    this.#agent.destroy();
  }
}

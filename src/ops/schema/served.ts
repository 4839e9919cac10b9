import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { requestJson, type Cluster } from '../cluster';
import {
  abortable,
  hasHttpStatus,
  onceFree,
  stringifyJson,
  throwIfAborted,
  typeKey,
  type TypeRef,
} from '../model';
import { bundledSchema } from './bundled';
import {
  kindsIn,
  pathOfApi,
  type Definitions,
  type OpenApiDocument,
  type OpenApiIndex,
} from './openapi';
import { customSchema, definitionSchema, type Schema } from './schema';

/** A CRD can change at any time, and only the index tells. */
const INDEX_LASTS_MS = 10_000;

/** One API version's schemas, as they are kept on disk. */
interface Published {
  readonly hash: string;
  readonly definitions: Definitions;
}

interface Memory {
  index?: { readonly time: number; readonly answer: Promise<OpenApiIndex> };
  readonly apis: Map<string, { hash: string; schemas: Promise<Map<string, Schema>> }>;
}

const memories = new WeakMap<Cluster, Memory>();

/** The cluster's schema of a kind. Where it has none or cannot be asked, the bundled one, if any. */
export async function schemaOf(
  cluster: Cluster,
  type: TypeRef,
  signal: AbortSignal,
): Promise<Schema | undefined> {
  const served = await servedSchema(cluster, type, signal).catch(() => throwIfAborted(signal));
  return served ?? bundledSchema(type);
}

/** Undefined if there is none: an aggregated API need not publish one, and a new CRD's takes a moment. */
export async function servedSchema(
  cluster: Cluster,
  type: TypeRef,
  signal: AbortSignal,
): Promise<Schema | undefined> {
  const memory: Memory = memories.get(cluster) ?? { apis: new Map() };
  memories.set(cluster, memory);
  const find = async (since: number) =>
    (await schemasOfApi(cluster, memory, type.apiVersion, since))?.get(typeKey(type));
  const now = performance.now();
  const finding = find(now - INDEX_LASTS_MS).then((schema) => schema ?? find(now));
  return abortable(finding, signal);
}

/** By an index that was asked for at `since` or later. */
async function schemasOfApi(cluster: Cluster, memory: Memory, apiVersion: string, since: number) {
  if (!memory.index || memory.index.time < since) {
    const answer = get<OpenApiIndex>(cluster, '/openapi/v3');
    memory.index = { time: performance.now(), answer };
    answer.catch(() => (memory.index = undefined));
  }
  const path = pathOfApi(apiVersion);
  const url = (await memory.index.answer).paths?.[path]?.serverRelativeURL;
  if (url === undefined) return undefined;
  const hash = new URLSearchParams(url.split('?')[1]).get('hash') ?? '';
  const known = memory.apis.get(path);
  if (known?.hash === hash) return known.schemas;
  const schemas = readApi(cluster, path, hash).then(schemasIn);
  memory.apis.set(path, { hash, schemas });
  schemas.catch(() => memory.apis.delete(path));
  return schemas;
}

async function readApi(cluster: Cluster, path: string, hash: string): Promise<Definitions> {
  const name = createHash('sha256').update(`${cluster.connection.server} ${path}`).digest('hex');
  const file = hash && cluster.cacheFolder && join(cluster.cacheFolder, 'schemas', `${name}.json`);
  const kept = file ? await readKept(file).catch(() => undefined) : undefined;
  if (kept?.hash === hash) return kept.definitions;
  // With the hash in the query, a schema that has just changed would be a redirect.
  const { components } = await get<OpenApiDocument>(cluster, `/openapi/v3/${path}`);
  const definitions = components?.schemas;
  // Without its copy on disk, the next window only has to ask again.
  if (file && definitions) await keep(file, { hash, definitions }).catch(() => undefined);
  return definitions ?? {};
}

async function get<T>({ connection }: Cluster, path: string): Promise<Partial<T>> {
  try {
    const { body } = await requestJson(connection.transport, { path, signal: connection.closed });
    return body ?? {};
  } catch (error) {
    if (hasHttpStatus(error, 404)) return {};
    throw error;
  }
}

async function readKept(file: string): Promise<Published> {
  return JSON.parse(await readFile(file, 'utf8')) as Published;
}

async function keep(file: string, published: Published): Promise<void> {
  const unfinished = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(unfinished, stringifyJson(published));
  await onceFree(() => rename(unfinished, file));
}

function schemasIn(definitions: Definitions): Map<string, Schema> {
  return new Map(
    [...kindsIn(definitions)].map(([key, name]) => [
      key,
      name === nameInCrd(key)
        ? customSchema(definitions[name] ?? {}, definitions)
        : definitionSchema(name, definitions),
    ]),
  );
}

/** The server names the schema of `example.com/v1 Widget` `com.example.v1.Widget` if a CRD gives it. */
function nameInCrd(key: string): string {
  const [group = '', ...rest] = key.split(/[/ ]/);
  return [...group.split('.').reverse(), ...rest].join('.');
}

import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  allowSaves,
  applicationsFrom,
  environmentOfFile,
  environmentsWith,
  loadBatch,
  planUndoOfCommit,
  questionBeforeSave,
  requireEnvironment,
  kustomizationAbove,
  saveRuleFor,
  targetOfFile,
  unsavedNotices,
} from '../../src/ops';
import { releaseRef } from '../../src/ops/model';
import { tempFolder } from '../support/files';

const { signal } = new AbortController();
const configMap = (name) => `{ apiVersion: v1, kind: ConfigMap, metadata: { name: ${name} } }`;
const folder = tempFolder({
  'plain/web.yaml': configMap('web'),
  'plain/dev.vars.yaml': 'replicas: 1',
  'built/base/web.yaml': configMap('base'),
  'built/dev/kustomization.yaml': 'resources: [../base]',
  'built/prod/kustomization.yaml': 'resources: [../base]',
  'chart/Chart.yaml': 'name: notes',
  'loose.yaml': configMap('loose'),
});
const at = (path) => join(folder, path);
const applicationFrom = (name, written) => applicationsFrom([{ name, written, folder }])[0];
const application = (name, dev, prod) =>
  applicationFrom(name, {
    source: name,
    environments: {
      dev: { namespace: 'shop-dev', ...dev },
      prod: { cluster: 'prod', namespace: 'shop', ...prod },
    },
  });
const plain = application('plain', { variables: 'plain/dev.vars.yaml', ignoreLabels: ['team'] });
const built = application(
  'built',
  { source: 'built/dev' },
  { source: 'built/prod/kustomization.yaml' },
);
const chart = application('chart', { values: 'chart/values-dev.yaml' });
const [dev] = plain.environments;

describe("an application's setting", () => {
  test('gives each environment its defaults, and absolute paths', () => {
    expect(requireEnvironment(chart, 'dev')).toEqual({
      application: 'chart',
      environment: 'dev',
      cluster: 'default',
      namespace: 'shop-dev',
      release: 'chart',
      source: at('chart'),
      values: [at('chart/values-dev.yaml')],
    });
    expect(() => requireEnvironment(chart, 'qa')).toThrow(/no environment "qa". It has dev.*prod/);
  });

  test.for([
    [{ source: 'k8s', environments: { dev: {} } }, /shop\.environments\.dev\.namespace: /],
    [{ source: 'k8s', environments: { dev: { namespace: 'a', clutser: 'b' } } }, /clutser/],
    [{ environments: { dev: { namespace: 'a' } } }, /environments\.dev: Neither .* "source"/],
  ])('%j is a fault, and gives no environment', ([written, message]) => {
    expect(applicationFrom('shop', written)).toMatchObject({
      environments: [],
      fault: { code: 'InvalidConfig', message: expect.stringMatching(message) },
    });
  });
});

test('of two applications with one name, that of the first workspace folder counts', () => {
  const written = { source: 'k8s', environments: {} };
  const entries = ['one', 'two'].map((each) => ({ name: 'shop', written, folder: at(each) }));
  expect(applicationsFrom(entries).map(({ source }) => source)).toEqual([at('one/k8s')]);
});

describe("a file's environments", () => {
  test.for([
    ['plain/web.yaml', ['dev', 'prod']],
    ['plain/dev.vars.yaml', ['dev']],
    ['plain-old/web.yaml', []],
    ['built/base/web.yaml', ['dev', 'prod']],
    ['built/dev/patch.yaml', ['dev']],
    ['built/prod/patch.yaml', ['prod']],
    ['chart/templates/web.yaml', ['dev', 'prod']],
    ['chart/values-dev.yaml', ['dev']],
  ])('%s is in %j', ([file, expected]) => {
    const found = [plain, built, chart].flatMap((each) => environmentsWith(each, at(file)));
    expect(found.map(({ environment }) => environment)).toEqual(expected);
  });

  test('a folder of manifests does not build on what lies beside it', () => {
    const apart = application('plain', { source: 'plain/dev' }, { source: 'plain/prod' });
    expect(environmentsWith(apart, at('plain/web.yaml'))).toEqual([]);
  });

  test.for([
    ['built/base/web.yaml', undefined, 'dev'],
    ['built/base/web.yaml', 'prod', 'prod'],
    ['built/base/web.yaml', 'removed', 'dev'],
    ['built/dev/patch.yaml', 'prod', 'dev'],
    ['loose.yaml', 'prod', undefined],
  ])('%s, with %s chosen, is about %s', ([file, chosen, expected]) => {
    const chosenFor = (name) => (name === 'built' ? chosen : undefined);
    expect(environmentOfFile([plain, built], at(file), chosenFor)?.environment).toBe(expected);
  });

  test('of two applications that have a file, the first counts', () => {
    const twin = application('twin', { source: 'plain' });
    expect(environmentOfFile([twin, plain], at('plain/web.yaml'), () => 'dev').application).toBe(
      'twin',
    );
  });
});

const ruleOf = (...rules) =>
  saveRuleFor(at('plain/web.yaml'), { rules, folder, fromWorkspace: true });

describe("a file's rule", () => {
  test('is the first that matches', () => {
    expect(
      ruleOf(
        { files: 'built/**', cluster: 'a' },
        { files: 'plain/*', ignoreFields: '/spec' },
        { files: '**', cluster: 'c' },
      ),
    ).toMatchObject({
      files: 'plain/*',
      cluster: 'default',
      ignoreFields: ['/spec'],
      fromWorkspace: true,
    });
  });

  test.for(['', 7, null])('is none if its cluster is %j, whatever follows it', (cluster) => {
    expect(ruleOf({ files: '**', cluster }, { files: '**' })).toBeUndefined();
  });
});

describe('consent to apply on save', () => {
  const routeOf = ({ rule, environment, destination }, file = 'file:///a.yaml') => ({
    file,
    target: targetOfFile(at('plain/web.yaml'), { destination, onSave: true }, rule, environment),
    server: 'https://one.test',
  });
  const ofWorkspace = ruleOf({ files: '**', namespace: 'trial' });
  const ofUser = { ...ofWorkspace, fromWorkspace: false };
  const chosen = { destination: { cluster: 'default' } };

  test.for([
    ["a workspace's rule", { rule: ofWorkspace }, /settings apply \*\* to default\/trial \(https/],
    ['an application', { environment: dev }, /now goes to default\/shop-dev \(https/],
  ])('is asked for %s, until it is given', async ([, how, question]) => {
    const [consents, route] = [new Map(), routeOf(how)];
    expect(await questionBeforeSave(consents, route)).toMatch(question);
    expect(consents.size).toBe(0);
    await allowSaves(consents, route);
    expect(await questionBeforeSave(consents, route)).toBeUndefined();
  });

  test.for([
    ["the user's rule", { rule: ofUser }],
    ["the user's choice", chosen],
  ])('is not asked for %s, until its alias means another server', async ([, how]) => {
    const [consents, route] = [new Map(), routeOf(how)];
    expect(await questionBeforeSave(consents, route)).toBeUndefined();
    expect(await questionBeforeSave(consents, { ...route, server: 'https://two.test' })).toContain(
      'default was https://one.test and is now https://two.test',
    );
    expect(await questionBeforeSave(consents, route)).toBeUndefined();
  });

  test("covers all of a rule's files, but no edited rule, other file or other namespace", async () => {
    const consents = new Map();
    for (const how of [{ rule: ofWorkspace }, { environment: dev }])
      await allowSaves(consents, routeOf(how));
    const ask = (how, file?) => questionBeforeSave(consents, routeOf(how, file));
    expect(await ask({ rule: ofWorkspace }, 'file:///b.yaml')).toBeUndefined();
    for (const edit of [{ files: 'plain/*' }, { namespace: 'shop' }, { cluster: 'prod' }])
      expect(await ask({ rule: { ...ofWorkspace, ...edit } })).toContain('Allow that?');
    expect(await ask({ environment: dev }, 'file:///b.yaml')).toContain('now goes to');
    expect(await ask({ environment: { ...dev, namespace: 'shop' } })).toContain('now goes to');
  });

  test('is stored under the keys that releases have used', async () => {
    const consents = new Map();
    for (const how of [{ rule: ofWorkspace }, { rule: ofUser }, { environment: dev }, chosen])
      await allowSaves(consents, routeOf(how));
    expect([...consents.keys()]).toEqual([
      '["workspace","**","default","trial"]',
      '["user","default"]',
      '["environment","file:///a.yaml","default","shop-dev"]',
      '["file","file:///a.yaml","default"]',
    ]);
  });
});

describe("a file's target", () => {
  const file = at('plain/web.yaml');
  const destination = { cluster: 'mine', namespace: 'own' };
  const elsewhere = ruleOf({ files: '**', cluster: 'qa', namespace: 'trial' });
  const otherNamespace = ruleOf({ files: '**', namespace: 'trial' });
  const agreeing = ruleOf({ files: '**', ignoreLabels: ['tier'] });

  test.for([
    ['nothing', {}, undefined, undefined, undefined],
    ['only apply-on-save', { onSave: true }, undefined, undefined, undefined],
    ['an application', {}, undefined, dev, 'default/shop-dev in plain'],
    [
      'an application and apply-on-save',
      { onSave: true },
      undefined,
      dev,
      'default/shop-dev in plain on save',
    ],
    ['a rule', {}, elsewhere, undefined, 'qa/trial on save'],
    ['a rule that is turned off', { onSave: false }, elsewhere, undefined, 'qa/trial'],
    ['a rule for another cluster', {}, elsewhere, dev, 'qa/trial on save'],
    ['a rule for another namespace', {}, otherNamespace, dev, 'default/trial on save'],
    ['a rule that agrees', {}, agreeing, dev, 'default/shop-dev in plain on save'],
    ['a choice over both', { destination }, agreeing, dev, 'mine/own'],
    [
      'a choice and apply-on-save',
      { destination, onSave: true },
      undefined,
      dev,
      'mine/own on save',
    ],
  ])('with %s', ([, choice, rule, environment, expected]) => {
    const target = targetOfFile(file, choice, rule, environment);
    const owner = target?.environment ? ` in ${target.environment.application}` : '';
    const onSave = target?.onSave ? ' on save' : '';
    expect(target && `${target.cluster}/${target.namespace}${owner}${onSave}`).toBe(expected);
  });

  test("ignores what its rule does, and what its application does while it is that one's", () => {
    expect(targetOfFile(file, {}, agreeing, dev).ignoreLabels).toEqual(['team', 'tier']);
    expect(targetOfFile(file, { destination }, agreeing, dev).ignoreLabels).toEqual(['tier']);
  });

  test.for([
    ['plain/web.yaml', plain, false],
    ['plain/dev.vars.yaml', plain, true],
    ['built/base/web.yaml', built, true],
    ['built/dev/patch.yaml', built, true],
    ['chart/templates/web.yaml', chart, true],
  ])('says whether %s is only a part of a build', ([path, { environments }, expected]) => {
    expect(targetOfFile(at(path), {}, undefined, environments[0]).isPartOfBuild).toBe(expected);
  });
});

const host = {
  isTrusted: () => true,
  kustomizeFlags: () => [],
  displayPath: (file) => file.slice(folder.length + 1),
  unsavedFiles: () => [at('plain/web.yaml'), at('loose.yaml')],
};

describe('a batch', () => {
  const targetOf = (file) =>
    targetOfFile(
      file,
      {},
      undefined,
      environmentOfFile([plain, built], file, () => 'dev'),
    );
  const discovery = { require: async () => ({ namespaced: true }) };
  const open = (alias = 'asked') => ({ alias, key: alias, discovery });
  async function load(files, request = {}) {
    const source = { paths: files.map(at) };
    const { environment, objects } = await loadBatch(
      host,
      { source, targetOf, open, ...request },
      signal,
    );
    return {
      application: environment?.application,
      places: objects.map(({ ref }) => `${ref.cluster}/${ref.namespace}`),
      notices: objects.flatMap(({ notices = [] }) => notices.map(({ code }) => code)),
    };
  }
  const askNamespace = async () => 'typed';

  test("of an application's file goes to its environment, and joins it", async () => {
    expect(await load(['plain/web.yaml'])).toEqual({
      application: 'plain',
      places: ['default/shop-dev'],
      notices: [],
    });
  });

  test('joins no application in another namespace, or with a file that is not of it', async () => {
    expect(await load(['plain/web.yaml'], { namespace: 'trial' })).toEqual({
      places: ['default/trial'],
      notices: [],
    });
    expect(
      await load(['plain/web.yaml', 'loose.yaml'], { open: () => open('default'), askNamespace }),
    ).toEqual({ places: ['default/shop-dev', 'default/typed'], notices: [] });
  });

  test("warns on another cluster, and does not take its file's namespace there", async () => {
    expect(await load(['plain/web.yaml'], { open: () => open('prod'), askNamespace })).toEqual({
      places: ['prod/typed'],
      notices: ['OtherTarget'],
    });
  });

  test('of a base as it is written warns, and joins no application', async () => {
    expect(await load(['built/base/web.yaml'])).toEqual({
      places: ['default/shop-dev'],
      notices: ['PartOfBuild'],
    });
  });
});

test("only a source's own unsaved files are warned of", async () => {
  expect(await unsavedNotices(host, [at('plain'), 'oci://charts/notes', undefined])).toEqual([
    { code: 'Unsaved', message: 'plain/web.yaml has unsaved changes, which are not applied.' },
  ]);
});

describe('an undo', () => {
  const undo = (changes) =>
    planUndoOfCommit(
      { alias: 'dev' },
      { id: '1', title: 'It', changes, successors: new Map() },
      { helm: {} },
      signal,
    );
  const name = { namespace: 'shop', name: 'notes' };
  const object = {
    ref: { cluster: 'dev', apiVersion: 'v1', kind: 'ConfigMap', ...name },
    action: 'skipped',
  };

  test("is helm's if a release is anywhere among the changes", async () => {
    await expect(
      undo([object, { ref: releaseRef('dev', name), action: 'deleted' }]),
    ).rejects.toThrow("the release's history was deleted");
  });

  test('else goes object by object', async () => {
    await expect(undo([object])).rejects.toThrow('There is nothing to undo in "It".');
  });
});

test('a file is a part of the nearest kustomization above it in the workspace', async () => {
  const root = tempFolder({ 'app/kustomization.yaml': '', 'app/patches/a.yaml': '', 'b.yaml': '' });
  const above = (file, top = '.') => kustomizationAbove(join(root, file), join(root, top));
  expect(await above('app/patches/a.yaml')).toBe(join(root, 'app/kustomization.yaml'));
  expect(await above('app/patches/a.yaml', 'app/patches')).toBeUndefined();
  expect(await above('app/kustomization.yaml')).toBeUndefined();
  expect(await above('b.yaml')).toBeUndefined();
});

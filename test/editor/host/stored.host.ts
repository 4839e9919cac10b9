// What a release stored must open in every later release. Add fixtures, and never change one.
import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { requireConsent } from '../../../src/editor/actions/consent';
import { AgentActivity } from '../../../src/editor/agents/activity';
import { AgentConsents } from '../../../src/editor/agents/consent';
import { Applications } from '../../../src/editor/applications/applications';
import { requireRunConsent } from '../../../src/editor/develop/run-consent';
import { MutedProblems } from '../../../src/editor/health/muted-problems';
import { readSecret } from '../../../src/editor/connection/stored-secrets';
import { addressOf } from '../../../src/editor/documents/address';
import { DraftSlot } from '../../../src/editor/documents/drafts';
import { saveConsentsOf } from '../../../src/editor/manifests/consent';
import { FileTargets } from '../../../src/editor/manifests/targets';
import { TemplateVariables } from '../../../src/editor/manifests/variables';
import { FavouriteNamespaces } from '../../../src/editor/connection/namespaces';
import { Syncs } from '../../../src/editor/develop/syncs';
import { Forwards } from '../../../src/editor/pods/forwards';
import { answersTo, commandHistory } from '../../../src/editor/ui/answers';
import { cancelled, questionBeforeSave } from '../../../src/ops';
import { storedAppearance } from '../../../src/pages/logs/appearance';
import { chosenColumns } from '../../../src/pages/table/columns';
import answers from '../../fixtures/answers-1.json';
import forwards from '../../fixtures/forwards-1.json';
import localRuns from '../../fixtures/local-runs-1.json';
import logAppearance from '../../fixtures/log-appearance-1.json';
import stored from '../../fixtures/stored-1.json';
import later from '../../fixtures/stored-2.json';
import ofAgents from '../../fixtures/stored-3.json';
import syncs from '../../fixtures/syncs-1.json';
import { tempFolder } from '../../support';
import { test } from '../../support/host';

// The editor shows an extension's storage to no other, so the readers are given the fixture's.
const holding = (values) => ({ get: (key) => values[key], keys: () => Object.keys(values) });
const context = {
  globalState: holding(stored.globalState),
  workspaceState: holding(stored.workspaceState),
  secrets: holding(stored.secrets),
  storageUri: vscode.Uri.file(tempFolder(stored.storage)),
};
const services = {
  context,
  onDidChangeClusters: new vscode.EventEmitter().event,
  use: (Feature) => new Feature(services),
};
const file = (name) => vscode.Uri.file(`/project/${name}`);

test('favourites and credentials', async () => {
  assert.deepEqual(new FavouriteNamespaces(services).of('prod'), ['shop', 'billing']);
  assert.equal(await readSecret(context.secrets, 'prod', 'https://prod.test'), 'token');
});

test("a file's target, its consent and its variables", async () => {
  const [targets, variables] = [new FileTargets(services), new TemplateVariables(services)];
  vscode.Disposable.from(targets, variables).dispose();
  const uri = file('web.yaml');
  const target = targets.of(uri);
  assert.deepEqual([target.cluster, target.namespace, target.onSave], ['dev', 'shop', true]);
  const route = { file: uri.toString(), target, server: 'https://moved.test' };
  assert.match(await questionBeforeSave(saveConsentsOf(services), route), /was https:..dev\.test/);
  assert.equal(variables.fileOf(file('web.yaml.j2')).path, '/project/dev.yaml');
});

test("a live document's tab, and its draft", async () => {
  const draft = await new DraftSlot(
    context,
    addressOf(vscode.Uri.parse(stored.liveDocument)),
  ).read();
  assert.deepEqual([String(draft.content), draft.base], ['draft', { kind: 'ConfigMap' }]);
});

test('a forward is started again only on the server that it was made for', async () => {
  const asked = async (server) => {
    const refs = [];
    await new Forwards({
      context: { workspaceState: { ...holding(forwards), update() {} } },
      clusters: { open: async (alias) => ({ alias, connection: { server } }) },
      policy: {
        permit: (_cluster, _access, ref) => (refs.push(ref.name), Promise.reject(cancelled())),
      },
    }).restore();
    return refs;
  };
  assert.deepEqual(
    [await asked('https://dev.test'), await asked('https://prod.test')],
    [['web'], []],
  );
});

test("a muted problem, a table's columns and an application's environments", async () => {
  const ref = {
    cluster: 'prod',
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    namespace: 'shop',
    name: 'web',
  };
  const muted = new MutedProblems(holding(later.globalState));
  assert.ok(muted.has({ ref, signature: 'CrashLoop 5f85787669' }));

  const offered = ['Name', 'Restarts'].map((title) => ({ title, isUsual: true }));
  const columns = chosenColumns(offered, later.globalState['tableColumns.v1'].Pod);
  assert.deepEqual(
    columns.map(({ title }) => title),
    ['Name', 'Label app'],
  );

  const applications = new Applications({
    context: { workspaceState: holding(later.workspaceState) },
  });
  applications.dispose();
  const environments = ['dev', 'prod'].map((environment) => ({
    environment,
    source: '/project',
    values: [],
  }));
  Object.defineProperty(applications, 'all', {
    value: [{ name: 'shop', source: '/project', environments }],
  });
  assert.equal(applications.environmentOf(file('web.yaml')).environment, 'prod');
  assert.deepEqual(applications.lastApplied, { application: 'shop', environment: 'prod' });
});

test('what agents were allowed, and what they did', async () => {
  const reading = { context: { workspaceState: holding(ofAgents.workspaceState) } };
  assert.deepEqual(new AgentConsents(reading).all, [
    { server: 'https://dev.test', alias: 'dev', decision: 'always' },
  ]);
  const [cutOff, done] = ofAgents.workspaceState['agentCalls.v1'];
  assert.deepEqual(new AgentActivity(reading).calls, [{ ...cutOff, outcome: 'Interrupted' }, done]);
});

test("earlier answers and commands, and consent to a workspace's action", async () => {
  const reading = {
    context: { workspaceState: holding(answers.workspaceState), secrets: holding(answers.secrets) },
  };
  const texts = ({ earlier }) => earlier.map(({ text }) => text);
  assert.deepEqual(texts(answersTo(reading, 'namespace', 'dev')), ['shop', 'billing']);
  assert.deepEqual(texts(await commandHistory(reading)), ['df -h']);
  const action = { name: 'Tree', written: { local: ['tree'] }, isFromWorkspace: true };
  await assert.doesNotReject(requireConsent(reading, action));
});

test('the consent to a local run holds for its server and workload alone', async () => {
  const reading = { context: { workspaceState: holding(localRuns.workspaceState) } };
  const web = {
    cluster: 'dev',
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    namespace: 'shop',
    name: 'web',
  };
  const consent = (server, ref) => requireRunConsent(reading, { connection: { server } }, ref);
  await consent('https://dev.test', web);
  // The editor refuses to show the question here.
  await assert.rejects(consent('https://prod.test', web));
  await assert.rejects(consent('https://dev.test', { ...web, name: 'billing' }));
});

test('the containers that a sync has changed', async () => {
  const { traces } = new Syncs({ context: { globalState: holding(syncs.globalState) } });
  assert.deepEqual(traces, [{ ...syncs.globalState.syncs[0], running: undefined }]);
});

test("the log view's display options", async () => {
  const reading = { context: { globalState: holding(logAppearance.globalState) } };
  assert.deepEqual(storedAppearance(reading), { timestamps: true, wrap: true, formatJson: false });
});

// What an object's page says must agree with the overview that links to it.
import { expect, test } from 'vitest';
import { withValueAt } from '../../src/ops/model';
import { sectionsAsText } from '../../src/ops/reports';
import { detailsOf } from '../../src/ops/reports/details';
import { lookupOf } from '../support/literal-lookup';
import { objects } from '../support/recorded-risks.json';
import { tlsSecret } from '../support/risks';

const sectionsOf = (object) => detailsOf(object, lookupOf([]), undefined);
const textOf = (object) => sectionsAsText(sectionsOf(object));

test('a certificate has a warning from 30 days before its end', () => {
  const endingIn = (days) => {
    const { stringData, ...secret } = tlsSecret('shop', days);
    return textOf({ ...secret, data: { 'tls.crt': btoa(stringData['tls.crt']) } });
  };
  expect(endingIn(29)).toContain('It expires soon.');
  expect(endingIn(31)).not.toContain('expires');
});

test.for([
  ['29', '58%', undefined],
  ['44', '88%', undefined],
  ['45', '90%', 'warning'],
])('a quota with %s of 50 pods is at %s', ([used, text, tone]) => {
  const roomy = objects.find(({ metadata }) => metadata.name === 'roomy');
  const [{ blocks }] = sectionsOf(withValueAt(roomy, ['status', 'used', 'pods'], used));
  const { meter } = blocks[0].rows.find(([resource]) => resource === 'pods').at(-1);
  expect([meter.text, meter.tone]).toEqual([text, tone]);
});

test('an empty map in a spec is shown', () => {
  const policy = {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { name: 'deny-all' },
    spec: { podSelector: {}, policyTypes: ['Ingress'] },
  };
  expect(textOf(policy)).toMatch(/Pod selector: +\{\}/);
});

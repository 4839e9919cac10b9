import js from '@eslint/js';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

/** From the top down. A layer may import from its own row and from the rows below it. */
const LAYERS = [
  ['src/extension.ts'],
  ['src/commands'],
  ['src/pages'],
  ['src/tree'],
  ['src/editor'],
  ['src/mcp'],
  ['src/ops/index.ts'],
  ['src/ops/project'],
  ['src/ops/drift', 'src/ops/overview'],
  ['src/ops/commit', 'src/ops/problems', 'src/ops/reports'],
  ['src/ops/develop'],
  ['src/ops/stream', 'src/ops/plan', 'src/ops/browse'],
  ['src/ops/chart'],
  ['src/ops/language'],
  ['src/ops/around', 'src/ops/helm', 'src/ops/metrics'],
  ['src/ops/health', 'src/ops/manifest'],
  ['src/ops/schema'],
  ['src/ops/cluster'],
  ['src/ops/connection', 'src/ops/relations'],
  ['src/ops/fields'],
  ['src/ops/jinja', 'src/ops/programs'],
  ['src/ops/model'],
];

const layerZones = LAYERS.slice(1).map((row, index) => ({
  target: row,
  from: LAYERS.slice(0, index + 1).flat(),
  message: 'Imports point one way: see docs/architecture.md.',
}));

const opsEntryZone = {
  target: ['src/extension.ts', 'src/commands', 'src/pages', 'src/tree', 'src/editor'],
  from: 'src/ops',
  except: ['./index.ts'],
  message: 'The core is entered through src/ops/index.ts.',
};

/** Each layer of the core is a bundle of its own, which holds a copy of any file taken past an index. */
const opsLayers = LAYERS.flat().filter((path) => /^src\/ops\/\w+$/.test(path));
const opsLayerZones = opsLayers.map((from) => ({
  target: opsLayers.filter((path) => path !== from),
  from,
  except: ['./index.ts'],
  message: 'A layer is entered through its index.ts.',
}));

export default defineConfig(
  globalIgnores(['dist', 'out', 'test-results', '.vscode-test']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['{src,webview,scripts,bench}/**/*.ts'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**/*.ts'],
    extends: [importX.flatConfigs.typescript],
    settings: { 'import-x/resolver-next': [createNodeResolver({ extensions: ['.ts'] })] },
    rules: {
      'no-console': 'error',
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      'import-x/no-restricted-paths': [
        'error',
        { zones: [...layerZones, opsEntryZone, ...opsLayerZones] },
      ],
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/ops/programs/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            ':matches(ImportDeclaration, ImportExpression)[source.value=/child_process|cross-spawn/]',
          message: 'Programs are started and stopped by src/ops/programs.',
        },
      ],
    },
  },
  {
    files: ['src/{ops,mcp}/**/*.ts'],
    rules: {
      'no-restricted-imports': ['error', { name: 'vscode', message: 'The core knows no editor.' }],
    },
  },
  {
    files: ['test/**/*.ts', '*.mts'],
    extends: [ts.configs.recommended],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
);

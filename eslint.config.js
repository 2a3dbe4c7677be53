import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig, globalIgnores } from 'eslint/config';
import hooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import ts from 'typescript-eslint';
import { layers } from './tools/lint/layers.js';

const boundaries = (allow) => [
  'error',
  {
    allow,
    checkDynamicDependenciesExceptions: ['@citadel/*'],
    depConstraints: [
      { sourceTag: 'type:internal', onlyDependOnLibsWithTags: ['type:internal'] },
      { sourceTag: 'lib:alone', onlyDependOnLibsWithTags: ['type:internal'] },
      { sourceTag: 'lib:job', onlyDependOnLibsWithTags: ['type:internal', 'for:job'] },
      { sourceTag: 'type:app', onlyDependOnLibsWithTags: ['type:internal', 'type:lib'] },
      { sourceTag: 'type:tools', onlyDependOnLibsWithTags: ['type:internal', 'type:lib'] },
    ],
  },
];

export default defineConfig(
  globalIgnores(['**/dist', '.nx', 'state']),
  js.configs.recommended,
  { plugins: { '@nx': nx }, languageOptions: { globals: globals.node } },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: ['**/test/**'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  {
    files: ['{apps,internal,libs}/*/src/**', 'tools/**'],
    rules: { '@nx/enforce-module-boundaries': boundaries([]) },
  },
  {
    // It times the bot's sender alone, since whole jobs would compete with the runners for the cores.
    files: ['tools/bench/runners.ts'],
    rules: { '@nx/enforce-module-boundaries': 'off' },
  },
  {
    files: ['{apps/*,libs/*}/src/**'],
    ignores: ['libs/worker-runner/**'],
    rules: { 'no-restricted-imports': ['error', { patterns: ['@anthropic-ai/*'] }] },
  },
  layers,
  { files: ['apps/dashboard/src/page/**/*.{ts,tsx}'], extends: [hooks.configs.flat.recommended] },
  {
    files: ['**/test/**/*.{ts,tsx}'],
    extends: [ts.configs.recommended],
    rules: {
      '@nx/enforce-module-boundaries': boundaries(['@citadel/test-kit']),
      '@typescript-eslint/no-explicit-any': 'off',
    },
  },
  { files: ['**/test/**', '**/jest-setup.js'], languageOptions: { globals: globals.jest } },
);

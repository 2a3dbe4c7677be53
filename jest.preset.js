/** Tests run as ES modules, since the Agent SDK and nanoid ship as nothing else. */
export default {
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts', '.tsx'],
  transform: {
    '\\.tsx?$': ['@swc/jest', { jsc: { target: 'es2023', parser: { syntax: 'typescript' } } }],
  },
  moduleNameMapper: {
    '^@citadel/test-kit$': '<rootDir>/tools/test-kit/index.ts',
    '^@citadel/([a-z-]+)$': [
      '<rootDir>/libs/$1/src/index.ts',
      '<rootDir>/internal/$1/src/index.ts',
    ],
  },
  setupFilesAfterEnv: ['<rootDir>/tools/test-kit/jest-setup.js'],
  testTimeout: 90_000,
};

import preset from './jest.preset.js';

export default {
  ...preset,
  roots: ['<rootDir>/apps', '<rootDir>/internal', '<rootDir>/libs', '<rootDir>/tools'],
  testMatch: ['**/*.test.ts'],
  // A worker grows with each file, and the larger it is, the longer it takes to start a process.
  workerIdleMemoryLimit: '150MB',
};

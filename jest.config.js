import preset from './jest.preset.js';

export default {
  ...preset,
  roots: ['<rootDir>/apps', '<rootDir>/internal', '<rootDir>/libs', '<rootDir>/tools'],
  testMatch: ['**/*.test.ts'],
};

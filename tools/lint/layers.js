import boundaries from 'eslint-plugin-boundaries';

/**
 * Each package's parts, from the top down. A part imports only from those after it, types included.
 * A name that ends in `.ts` is a file beside the folders.
 */
// prettier-ignore
export const LAYERS = {
  'apps/bot/src': [
    'citadel.ts', 'cli', 'bot.ts',
    'inbox', 'upkeep', 'commands', 'routines', 'decisions', 'runs', 'pull-requests', 'job-queue', 'runners', 'workers', 'cards', 'outbox',
    'projects', 'chat', 'home', 'text',
    'refusal.ts', 'limits.ts',
  ],
  'libs/job/src': [
    'index.ts', 'snapshot', 'remote', 'attempt', 'preview', 'delivery', 'record', 'proof', 'checks', 'installs', 'order', 'git',
    'error.ts', 'in-folder.ts', 'in-turn.ts',
  ],
  'libs/worker-runner/src': [
    'index.ts', 'runner.ts', 'threads', 'agents', 'instructions', 'sandbox',
    'settings.ts', 'run.ts', 'runner-error.ts', 'within.ts', 'max-timer.ts',
  ],
};

const isFile = (part) => part.endsWith('.ts');
const selector = (part) =>
  isFile(part) ? { file: { categories: part } } : { element: { type: part } };

/** The ESLint configuration that holds `LAYERS`. A part that is not listed there is an error too. */
export const layers = Object.entries(LAYERS).map(([root, parts]) => ({
  files: [`${root}/**/*.ts`],
  plugins: { boundaries },
  settings: {
    'import/resolver': { node: { extensions: ['.ts'] } },
    'boundaries/include': [`${root}/**/*`],
    'boundaries/elements': parts
      .filter((part) => !isFile(part))
      .map((type) => ({ type, pattern: `${root}/${type}`, partialMatch: false })),
    'boundaries/files': parts
      .filter(isFile)
      .map((category) => ({ category, pattern: `${root}/${category}` })),
  },
  rules: {
    'boundaries/no-unknown-files': 'error',
    'boundaries/dependencies': [
      'error',
      {
        default: 'disallow',
        message: 'Imports point down the list in tools/lint/layers.js, and this one points up.',
        policies: parts.slice(0, -1).map((part, at) => ({
          from: selector(part),
          allow: { to: parts.slice(at + 1).map(selector) },
        })),
      },
    ],
  },
}));

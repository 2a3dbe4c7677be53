import { citadelTool, finishSpec, specBlock, tool, type ScriptedModel } from '../test-kit';

const CACHE_CHECK = 'node --test test/cache.test.js';

/** The sample's tests, whole or as the proof narrows them: all that the demo's owner allows. */
export const OWN_COMMAND =
  /^(npm test|(export PATH="[\w$/.:]+" \w+= && )?node --test( --test-reporter=dot)?( '?test\/\w+\.test\.js'?)*)$/;

const SPEC = {
  title: 'Cache prices in memory',
  problem: 'priceOf queries the database on every call.',
  approach: 'Keep prices in a Map in src/prices.js, and forget a price when it is set.',
  acceptance: ['A second priceOf makes no query', 'A changed price shows at once'],
  files: ['src/prices.js', 'test/cache.test.js'],
  checks: [CACHE_CHECK],
  proof: 'new-tests',
};

/** It passes with a cache and without one. */
const HOLLOW_TEST = `import assert from 'node:assert';
import { test } from 'node:test';
import { stats } from '../src/database.js';
import { priceOf } from '../src/prices.js';

test('a second lookup makes no query', () => {
  priceOf('tea');
  priceOf('tea');
  assert.ok(stats.queries);
});
`;

const edit = (from: string, to: string, file_path = 'src/prices.js') =>
  tool('Edit', { file_path, old_string: from, new_string: to });
const readPrices = tool('Read', { file_path: 'src/prices.js' });

/** What the model says. Every tool call in it is carried out for real. */
export function scriptModel(model: ScriptedModel): void {
  model.on(
    'how should we add caching?',
    readPrices,
    `Every \`priceOf\` goes to the database. Prices change rarely and in one place, so a **Map** is enough.\n\n${specBlock(SPEC)}`,
  );
  model.on(
    'implement it',
    ({ prompt }) => citadelTool('run_spec', { id: /"id":"(\w+)"/.exec(prompt)?.[1] }),
    'I have started a job for it.',
  );
  model.on(
    'Implement spec',
    readPrices,
    edit(
      'export function priceOf(sku) {\n  return query(sku);',
      'const cache = new Map();\n\nexport function priceOf(sku) {\n  if (!cache.has(sku)) cache.set(sku, query(sku));\n  return cache.get(sku);',
    ),
    tool('Write', { file_path: 'test/cache.test.js', content: HOLLOW_TEST }),
    finishSpec('All done, and everything works.'),
    edit('  update(sku, cents);', '  update(sku, cents);\n  cache.delete(sku);'),
    finishSpec('All done now, and tested.'),
    edit('assert.ok(stats.queries)', 'assert.equal(stats.queries, 1)', 'test/cache.test.js'),
    finishSpec('Prices are cached, and setPrice forgets them. A test counts the queries.'),
  );
  model.on(
    'Review the result',
    citadelTool('submit_review', {
      verdicts: [
        { criterion: 1, verdict: 'met', file: 'src/prices.js', line: 6 },
        { criterion: 2, verdict: 'met', file: 'src/prices.js', line: 12 },
      ],
    }),
  );
  model.on(
    'any risk',
    readPrices,
    'The cache has no size limit, so lookups of made-up products would grow it for ever.',
  );
}

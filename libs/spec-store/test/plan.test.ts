import { inBuildOrder, parseSpecBlocks } from '../src';
import { CONTENT, scratchStore, STORED } from './fixtures';

const part = (key: string, after: string[] = [], more = {}) => ({
  key,
  content: { ...CONTENT, title: key, after },
  ...more,
});

test('specs name each other by key in any order and letter case, and are filed once', async () => {
  const { store } = scratchStore([STORED]);
  const blocks = [
    { key: 'ui', after: [' API', 'db'] },
    { key: 'api', after: ['db'] },
    { key: 'db', revises: STORED.id },
  ].map((fields) => `\`\`\`spec\n${JSON.stringify({ ...CONTENT, ...fields })}\n\`\`\``);
  const proposals: any = parseSpecBlocks(blocks.join('\n'));
  const filed = await store.filePlan(proposals, { key: 'once' });
  const [ui, api, db] = filed;
  expect([ui.after, api.after, db.revision]).toEqual([[api.id, STORED.id], [STORED.id], 2]);
  expect(inBuildOrder(filed)).toEqual([db, api, ui]);
  expect(await store.filePlan(proposals, { key: 'once' })).toEqual(filed);
  expect(await store.list()).toEqual([db, ui, api]);
});

test('several specs are approved in one write and in their order, or none is', async () => {
  const { store } = scratchStore([]);
  const [a, b] = await store.filePlan([part('a'), part('b')]);
  const approval = ({ id }) => ({ id, to: 'approved', by: 'owner', from: 'draft' }) as const;
  await expect(store.transitionAll([b, a, a].map(approval))).rejects.toThrow();
  expect(await store.list()).toEqual([a, b]);
  await store.transitionAll([b, a].map(approval));
  expect((await store.ready()).map(({ id }) => id)).toEqual([b.id, a.id]);
});

test.each([
  ['neither a key', [part('a'), part('b', ['c'])]],
  ['Two specs have the key', [part('a'), part('A')]],
  ['a → b → a', [part('a', ['b']), part('b', ['a'])]],
  ['would wait for itself', [part('a', [STORED.id]), part('b', ['a'], { revises: STORED.id })]],
  ['no spec with the id', [part('a'), part('b', [], { revises: 'nobody' })]],
  ['no room for 4 more', ['a', 'b', 'c', 'd'].map((key) => part(key))],
  ['is blank', [part('a'), part(' ')]],
])('a plan with a fault files nothing: %s', async (message, proposals) => {
  const { store } = scratchStore([STORED]);
  const before = await store.list();
  await expect(store.filePlan(proposals, { maxDrafts: 3 })).rejects.toThrow(message);
  expect(await store.list()).toEqual(before);
});

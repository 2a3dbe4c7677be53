import { findCycle, specDigest, waitsFor } from '../src';
import { CONTENT, failure, scratchStore, STORED } from './fixtures';

const spec = (id: string, more = {}) => ({ ...STORED, revision: 1, id, ...more });

test('a spec waits for those in its after that are not done, or not there', () => {
  const specs = [spec('a', { status: 'done' }), spec('b'), spec('c', { after: ['a', 'b', 'x'] })];
  expect(specs.map((one) => waitsFor(one, specs))).toEqual([[], [], ['b', 'x']]);
});

test('a cycle is named from the spec back to itself, and a done spec breaks it', () => {
  const [a, b, c, d] = ['ab', 'bc', 'ca', 'da'].map(([id, next]) => spec(id!, { after: [next] }));
  expect(findCycle(b!, [a!, b!, c!, d!])).toEqual(['b', 'c', 'a', 'b']);
  expect(findCycle(d!, [a!, b!, c!, d!])).toBeUndefined();
  expect(findCycle(a!, [a!, b!, { ...c!, status: 'done' }])).toBeUndefined();
});

test('the store refuses a cycle through a done spec, which may be reopened', async () => {
  const { store } = scratchStore([spec('a'), spec('b', { status: 'done', after: ['A'] })]);
  await expect(store.revise('a', { ...CONTENT, after: ['b'] })).rejects.toMatchObject(
    failure('cycle', 'a → b → a'),
  );
});

test('the specs that are ready are approved, wait for nothing, and come in order of approval', async () => {
  const { store } = scratchStore([
    spec('late', { approvedAt: '2026-05-02T00:00:00Z', after: ['done'] }),
    spec('early', { approvedAt: '2026-05-01T00:00:00Z' }),
    spec('waiting', { after: ['early'] }),
    spec('draft', { status: 'draft' }),
    spec('done', { status: 'done' }),
  ]);
  expect((await store.ready()).map(({ id }) => id)).toEqual(['early', 'late']);
});

test('new content may give an id in any case and with spaces, and is stored with the real one', async () => {
  const { store } = scratchStore([STORED]);
  const created = await store.create({ ...CONTENT, after: [' A1B2C3D4 ', 'a1b2c3d4'] });
  expect(created.after).toEqual(['a1b2c3d4']);
});

test('an id typed into the file is understood, and its spec keeps its digest', async () => {
  const typed = spec('b', { after: [' A1B2C3D4'] });
  const { store } = scratchStore([{ ...STORED, status: 'done' }, typed]);
  expect((await store.ready()).map(specDigest)).toEqual([specDigest(typed)]);
});

test('of two ids that differ only in case, the exact one is meant', () => {
  const specs = [spec('ab', { status: 'done' }), spec('AB')];
  expect(waitsFor(spec('c', { after: ['ab', 'AB'] }), specs)).toEqual(['AB']);
});

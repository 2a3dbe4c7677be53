import { readdirSync, readFileSync } from 'node:fs';
import { LIMITS, specDigest } from '../src';
import { CONTENT, failure, open, OWNER, readJson, scratchStore, STORED } from './fixtures';

describe('create', () => {
  test('stores a draft, and ignores an id or status in the content', async () => {
    const { store, file } = scratchStore();
    const sneaky = { ...CONTENT, id: 'chosen', status: 'approved' };
    const spec = await store.create(sneaky, { by: 'consultant', thread: 't1' });
    expect(spec).toEqual({
      ...CONTENT,
      id: expect.stringMatching(/^[a-z0-9]{8}$/),
      status: 'draft',
      revision: 1,
      createdAt: expect.stringMatching(/^\d{4}-.*Z$/),
      updatedAt: spec.createdAt,
      consultantThread: 't1',
      author: 'consultant',
      changedBy: 'consultant',
    });
    expect(readFileSync(file, 'utf8')).toBe(`${JSON.stringify([spec], null, 2)}\n`);
    expect(await store.get(spec.id)).toEqual(spec);
    expect(await store.get('other')).toBeUndefined();
  });

  test.each([
    [{ title: ' ' }, '"title" is blank'],
    [{ problem: undefined }, '"problem" is missing: add a string'],
    [{ acceptance: [] }, '"acceptance" is empty'],
    [{ files: ['a', 3] }, 'item 2 of "files" must be a string, not 3'],
    [{ complexity: 'huge' }, 'one of "low", "medium", "high", not "huge"'],
    [{ after: ['nobody'] }, '"after" names "nobody"'],
  ])('refuses %j and writes nothing', async (fields, text) => {
    const { store, dir } = scratchStore();
    const creating = store.create({ ...CONTENT, ...fields } as any);
    await expect(creating).rejects.toMatchObject(failure('invalid-content', text));
    expect(readdirSync(dir)).toEqual([]);
  });

  test('refuses an option of the wrong type, which would damage the file', async () => {
    const { store } = scratchStore();
    const creating = store.create(CONTENT, { by: 7 as any });
    await expect(creating).rejects.toMatchObject(failure('invalid-content', '"author"'));
    expect(await store.list()).toEqual([]);
  });

  test('refuses a spec over the size limit', async () => {
    const creating = scratchStore().store.create({
      ...CONTENT,
      approach: 'é'.repeat(LIMITS.specBytes / 2),
    });
    await expect(creating).rejects.toMatchObject(failure('too-large', '256 KB'));
  });

  test('refuses a spec in a full queue, whose specs can still move', async () => {
    const full = Array.from({ length: LIMITS.specs }, (_, n) => ({ ...STORED, id: `s${n}` }));
    const { store } = scratchStore(full);
    await expect(store.create(CONTENT)).rejects.toMatchObject(failure('too-large', '50000'));
    expect(await store.transition('s7', 'done', OWNER)).toMatchObject({ status: 'done' });
  });
});

describe('the draft cap', () => {
  test('refuses drafts past it, even at the same moment, and evicts none', async () => {
    const { file } = scratchStore();
    const attempts = Array.from({ length: 5 }, () => open(file, { maxDrafts: 2 }).create(CONTENT));
    const results = await Promise.allSettled(attempts);
    const refusals = results.flatMap((r) => (r.status === 'rejected' ? [r.reason.code] : []));
    expect(refusals).toEqual(['draft-cap', 'draft-cap', 'draft-cap']);
    expect(readJson(file)).toHaveLength(2);
  });

  test('counts a revision only when it adds a draft, and yields to a cap in the call', async () => {
    const { store } = scratchStore([STORED], { maxDrafts: 1 });
    const draft = await store.create(CONTENT);
    expect(await store.revise(draft.id, CONTENT)).toMatchObject({ revision: 2 });
    await expect(store.revise(STORED.id, CONTENT)).rejects.toMatchObject(failure('draft-cap'));
    expect(await store.revise(STORED.id, CONTENT, { maxDrafts: 2 })).toMatchObject({ revision: 2 });
  });
});

describe('revise', () => {
  test('replaces all content and takes back the approval', async () => {
    const { store } = scratchStore([STORED]);
    const { id, createdAt } = await store.create({ ...CONTENT, after: [STORED.id], checks: ['x'] });
    await store.transition(id, 'approved', { by: 'ceo', reason: 'Good' });
    expect(await store.revise(id, { ...CONTENT, title: 'New' }, { by: 'designer' })).toEqual({
      ...CONTENT,
      id,
      title: 'New',
      status: 'draft',
      revision: 2,
      createdAt,
      updatedAt: expect.any(String),
      author: 'designer',
      changedBy: 'designer',
    });
  });

  test.each(['executing', 'done'])('refuses a spec that is %s', async (status) => {
    const revising = scratchStore([{ ...STORED, status }]).store.revise(STORED.id, CONTENT);
    await expect(revising).rejects.toMatchObject(failure('invalid-transition', 'be revised'));
  });

  test('refuses a cycle and spells it out, but allows a diamond', async () => {
    const { store } = scratchStore([
      { ...STORED, id: 'a' },
      { ...STORED, id: 'b', after: ['a'] },
      { ...STORED, id: 'c', after: ['b'] },
    ]);
    const waitFor = (id: string, ...after: string[]) => store.revise(id, { ...CONTENT, after });
    await expect(waitFor('a', 'c')).rejects.toMatchObject(failure('cycle', 'a → c → b → a'));
    await expect(waitFor('a', 'a')).rejects.toMatchObject(failure('cycle', 'a → a'));
    expect(await waitFor('c', 'a', 'b')).toMatchObject({ after: ['a', 'b'] });
  });
});

test('a repeated key changes nothing, after a restart, later changes or at the cap', async () => {
  const { store, file } = scratchStore();
  const { id } = await store.create(CONTENT, { key: 'one' });
  await store.revise(id, { ...CONTENT, title: 'Second' }, { key: 'two' });
  await store.revise(id, { ...CONTENT, title: 'Third' }, { key: 'three' });
  const approved = await store.transition(id, 'approved', OWNER);
  const restarted = open(file, { maxDrafts: 0 });
  expect(await restarted.create(CONTENT, { key: 'one' })).toEqual(approved);
  expect(await restarted.revise(id, CONTENT, { key: 'two' })).toEqual(approved);
  expect(readJson(file)).toEqual([approved]);
});

describe('transition', () => {
  test('names an id that it does not know', async () => {
    const moving = scratchStore().store.transition('nope', 'approved', OWNER);
    await expect(moving).rejects.toMatchObject(failure('not-found', '"nope"'));
  });

  test('keeps a reason until a move without one, and cuts an endless one', async () => {
    const { store } = scratchStore([{ ...STORED, status: 'executing' }]);
    const blocked = await store.transition(STORED.id, 'approved', { by: 'dev', reason: 'No key' });
    expect(blocked).toMatchObject({ reason: 'No key', changedBy: 'dev' });
    expect(await store.transition(STORED.id, 'executing', OWNER)).not.toHaveProperty('reason');
    const wordy = await store.transition(STORED.id, 'done', { ...OWNER, reason: 'x'.repeat(1e6) });
    expect(wordy.reason).toHaveLength(LIMITS.reasonLength);
  });

  test('orders approvals strictly, and a failed job keeps its place', async () => {
    const { store } = scratchStore([{ ...STORED, approvedAt: '2998-12-31T19:00:00-05:00' }]);
    const { id } = await store.create(CONTENT);
    await store.transition(id, 'approved', OWNER);
    await store.transition(id, 'executing', OWNER);
    const { approvedAt } = await store.transition(id, 'approved', OWNER);
    expect(approvedAt).toBe('2999-01-01T00:00:00.001Z');
  });

  test('lets exactly one of several racing claims through the from guard', async () => {
    const { file } = scratchStore([STORED]);
    const claim = () =>
      open(file).transition(STORED.id, 'executing', { by: 'x', from: 'approved' });
    const results = await Promise.allSettled([claim(), claim(), claim()]);
    const outcomes = results.map((r) => (r.status === 'rejected' ? r.reason.code : 'won'));
    expect(outcomes.sort()).toEqual(['stale', 'stale', 'won']);
  });

  test('refuses the digest of an older revision, even with the same text', async () => {
    const { store } = scratchStore();
    const first = await store.create(CONTENT);
    const second = await store.revise(first.id, CONTENT);
    const approve = (digest: string) => store.transition(first.id, 'approved', { by: 'x', digest });
    await expect(approve(specDigest(first))).rejects.toMatchObject(failure('stale', 'revision 2'));
    expect(specDigest(await approve(specDigest(second)))).toBe(specDigest(second));
  });
});

test.each([
  { title: 'x' },
  { problem: 'x' },
  { approach: 'x' },
  { acceptance: ['x'] },
  { files: ['x'] },
  { complexity: 'high' as const },
  { after: ['x'] },
  { checks: ['x'] },
  { proof: 'review' as const },
])('the digest changes with %j', (fields) => {
  expect(specDigest({ ...STORED, ...fields })).not.toBe(specDigest(STORED));
});

test.each([{}, { proof: 'new-tests' as const }])(
  'a spec with %j keeps the digest that version 0.1.0 gave it',
  (fields) => {
    const spec = { title: 't', problem: 'p', approach: 'a', acceptance: ['x'], files: [] };
    expect(specDigest({ ...spec, complexity: 'low', ...fields })).toBe(
      'd8579c586e91e60dce41eb8a4fc3c7b92ff9f4150deb1859b11ed51fce3373b7',
    );
  },
);

import * as fs from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from '@citadel/test-kit';
import { LIMITS } from '../src';
import { writeFailure } from '../src/file/durable';
import { CONTENT, failure, open, OWNER, readJson, scratchStore, STORED } from './fixtures';

const pretty = JSON.stringify([STORED], null, 2);
const modeOf = (file: string) => fs.statSync(file).mode & 0o777;

describe('reading', () => {
  test('a missing file is an empty list, and no folder is made for it', async () => {
    const dir = scratchDir();
    const store = open(join(dir, 'state/specs.json'));
    store.on('change', () => {});
    expect(await store.list()).toEqual([]);
    expect(fs.readdirSync(dir)).toEqual([]);
  });

  test('leaves the folder untouched, and takes a missing revision as 1', async () => {
    const { store, dir } = scratchStore(pretty);
    fs.utimesSync(dir, 1, 1);
    expect(await store.list()).toEqual([{ ...STORED, revision: 1 }]);
    expect(fs.statSync(dir).mtimeMs).toBe(1000);
  });

  test('takes a status or a complexity in any letter case', async () => {
    const { store } = scratchStore([{ ...STORED, status: 'Approved', complexity: ' LOW' }]);
    expect(await store.list()).toEqual([{ ...STORED, revision: 1 }]);
  });

  test('gives the same frozen list until the bytes change', async () => {
    const { store, file } = scratchStore([{ ...STORED, extra: { deep: [1] } }]);
    const list = (await store.list()) as any;
    expect(() => list.pop()).toThrow();
    expect(() => list[0].extra.deep.push(2)).toThrow();
    fs.utimesSync(file, 1, 1);
    expect(await store.list()).toBe(list);
  });

  test('neither freezes nor keeps what the caller passed in', async () => {
    const { store } = scratchStore();
    const files = ['a'];
    const creating = store.create({ ...CONTENT, files });
    files.push('b');
    expect((await creating).files).toEqual(['a']);
  });

  test('sees each edit in place, though size and inode stay the same', async () => {
    const { store, file } = scratchStore();
    for (const title of 'abcdefghij') {
      fs.writeFileSync(file, JSON.stringify([{ ...STORED, title }]));
      expect((await store.get(STORED.id))?.title).toBe(title);
    }
  });
});

describe('writing', () => {
  test('a byte-order mark and CRLF make no difference', async () => {
    const { store, file } = scratchStore(`\uFEFF${pretty.replaceAll('\n', '\r\n')}`);
    const spec = await store.create(CONTENT);
    expect(fs.readFileSync(file, 'utf8')).toBe(`${JSON.stringify([STORED, spec], null, 2)}\n`);
  });

  test('keeps unknown fields, and the very text of specs that it did not touch', async () => {
    const tricky = JSON.stringify({ ...STORED, id: 'odd', title: '}, {"\\' });
    const untouched = tricky.replace('{', '{ "ticket": 12345678901234567890, "n": {"x": 1.0}, ');
    const touched = JSON.stringify({ ...STORED, labels: [{ name: 'ui' }] });
    const { store, file } = scratchStore(`[${untouched},${touched}]`);
    await store.revise(STORED.id, CONTENT);
    await store.transition(STORED.id, 'approved', OWNER);
    expect(fs.readFileSync(file, 'utf8')).toContain(untouched);
    expect(readJson(file)[1]).toMatchObject({ revision: 2, labels: [{ name: 'ui' }] });
  });

  test('keeps comments, in the spec that it changes and around it, write after write', async () => {
    const noted = pretty
      .replace('[\n', '// Mine.\n[\n  // Urgent.\n')
      .replace('"approved",', '"approved", // By phone.')
      .replace('}\n]', '},\n]');
    const { store, file } = scratchStore(noted);
    await store.transition(STORED.id, 'executing', OWNER);
    await store.create(CONTENT);
    await open(file).transition(STORED.id, 'done', OWNER);
    const text = fs.readFileSync(file, 'utf8');
    expect(text).toContain('// Mine.\n[\n  // Urgent.\n  {\n    "id": "a1b2c3d4"');
    expect(text).toContain('"status": "done", // By phone.\n');
    expect((await store.list()).map(({ status }) => status)).toEqual(['done', 'draft']);
  });

  test('makes a new file private, and keeps the mode of an old one', async () => {
    const file = join(scratchDir(), 'a/b/specs.json');
    await open(file).create(CONTENT);
    expect(modeOf(file)).toBe(0o600);
    fs.chmodSync(file, 0o664);
    await open(file).create(CONTENT);
    expect(modeOf(file)).toBe(0o664);
  });

  test('goes through a link, even a dangling one, and shares the lock of its target', async () => {
    const dir = scratchDir();
    const [link, target] = [join(dir, 'link.json'), join(dir, 'real/specs.json')];
    fs.symlinkSync('real/specs.json', link);
    await open(link).create(CONTENT);
    await Promise.all([link, target, link, target].map((file) => open(file).create(CONTENT)));
    expect(fs.lstatSync(link).isSymbolicLink()).toBe(true);
    expect(readJson(target)).toHaveLength(5);
  });

  test('applies calls in their order, and a refusal does not block the next', async () => {
    const { store } = scratchStore([STORED]);
    const moves = ['executing', 'rejected', 'done'] as const;
    const results = await Promise.allSettled(
      moves.map((to) => store.transition(STORED.id, to, OWNER)),
    );
    expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  });

  test('says so when the disk is full', () => {
    const cause = Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    const error = writeFailure('specs.json', cause);
    expect(error).toMatchObject({ ...failure('write-failed', 'the disk is full'), cause });
  });
});

describe('a file that cannot be used', () => {
  test.each([
    ['cut short', pretty.slice(0, 50), 'line 4'],
    ['with a stray word', pretty.replace('"low"', 'low'), 'line 13, column 19'],
    [
      'with a key twice',
      pretty.replace('"low",', '"low",\n"status": "done",'),
      'line 15, column 5. "status" is already on line 14',
    ],
    ['that is empty', '', 'it is empty'],
    ['of zero bytes after a power cut', Buffer.alloc(64), 'line 1, column 1'],
    ['in Latin-1', Buffer.from(pretty.replace('Add', 'Ädd'), 'latin1'), 'line 4 is not UTF-8'],
    ['that is no list', { specs: [] }, 'list of specs'],
    ['with a null entry', [STORED, null], 'in spec 2, the entry must be a JSON object'],
    ['with a wrong status', [{ ...STORED, status: 'wip' }], 'spec 1 (a1b2c3d4), "status" must'],
    ['with an id twice', [STORED, STORED], 'specs 1 and 2 share the id "a1b2c3d4"'],
  ])('one %s is named with the place, and never overwritten', async (_name, content, place) => {
    const { store, file } = scratchStore(content);
    const before = fs.readFileSync(file);
    await expect(store.list()).rejects.toMatchObject(failure('damaged', file));
    await expect(store.create(CONTENT)).rejects.toMatchObject(failure('damaged', place));
    expect(fs.readFileSync(file)).toEqual(before);
    fs.writeFileSync(file, pretty);
    expect(await store.list()).toHaveLength(1);
  });

  test('a folder in its place is an error, not an empty list', async () => {
    await expect(open(scratchDir()).list()).rejects.toMatchObject(failure('damaged', 'EISDIR'));
  });

  test('one over the size limit is refused', async () => {
    const { store, file } = scratchStore('[]');
    fs.truncateSync(file, LIMITS.fileBytes + 1);
    await expect(store.list()).rejects.toMatchObject(failure('too-large', '64 MB'));
  });
});

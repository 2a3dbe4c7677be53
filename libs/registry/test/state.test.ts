import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from '@citadel/test-kit';
import { activeWorker, readActiveRole, readProjects, writeActiveRole, writeProjects } from '../src';
import { errorOf, find, load, workers } from './fixtures';

const stored = (file: string) => JSON.parse(readFileSync(file, 'utf8'));
const mode = (file: string) => statSync(file).mode & 0o777;

test('the active worker is stored privately, with the time, in a folder made for it', () => {
  const dir = join(scratchDir(), 'state');
  const file = join(dir, 'active_role.json');
  expect(readActiveRole(dir)).toBeUndefined();
  writeActiveRole(dir, 'consultant');
  expect(stored(file)).toEqual({ role: 'consultant', since: expect.stringMatching(/^\d{4}-.*Z$/) });
  expect(readActiveRole(dir)).toEqual(stored(file));
  expect(mode(file)).toBe(0o600);
  expect(readdirSync(dir)).toEqual(['active_role.json']);
});

describe('the worker that gets plain text', () => {
  const choice = (role: string) => ({
    'active_role.json': { role, since: '2026-04-05T10:00:00Z' },
  });

  test('is the default without a file, and otherwise the chosen one, in any letter case', () => {
    expect(activeWorker(scratchDir(), load({}))).toEqual({ worker: find(load({}), 'developer') });
    expect(activeWorker(scratchDir(choice('Reviewer')), load({}))).toEqual({
      worker: find(load({}), 'reviewer'),
      since: '2026-04-05T10:00:00Z',
    });
  });

  test.each([
    ['', 'the file is empty'],
    ['{"role":', 'invalid JSON at line 1'],
    ['{"role": 3}', '"role" is 3'],
    ['{"role": "consultant",\n"role": "developer"}', '"role" is already on line 1'],
  ])('is read-only while the file holds %j, until the next choice', (text, problem) => {
    const dir = scratchDir({ 'active_role.json': text });
    expect(errorOf(() => readActiveRole(dir)).message).toContain(problem);
    expect(activeWorker(dir, load({}))).toMatchObject({
      worker: { id: 'consultant' },
      problem: expect.stringContaining(problem),
    });
    writeActiveRole(dir, 'developer');
    expect(activeWorker(dir, load({})).worker?.id).toBe('developer');
  });

  test('is read-only if the file is a link to nothing', () => {
    const dir = scratchDir();
    symlinkSync('gone', join(dir, 'active_role.json'));
    expect(activeWorker(dir, load({})).worker?.id).toBe('consultant');
  });

  test('is read-only if the chosen one is gone, even where the consultant may write', () => {
    const config = load(workers({ id: 'consultant', type: 'terminal' }));
    expect(activeWorker(scratchDir(choice('scout')), config)).toMatchObject({
      worker: { type: 'chat' },
      problem: expect.stringContaining('"scout", which is no worker'),
    });
  });
});

test('an active role file edited by hand is honoured, whatever else it holds', () => {
  const since = '2026-04-05T10:00:00Z';
  const dir = scratchDir({ 'active_role.json': { role: 'consultant', since, note: 'mine' } });
  expect(readActiveRole(dir)).toMatchObject({ role: 'consultant', since });
});

test('projects are stored privately, with only their own fields', () => {
  const home = scratchDir();
  const shop = { name: 'shop', dir: '/a', stateDir: '/a/state', registered: true, served: false };
  expect(readProjects(home)).toEqual([]);
  writeProjects(home, [Object.assign({ extra: 1 }, shop)]);
  expect(stored(join(home, 'projects.json'))).toEqual({ version: 1, projects: [shop] });
  expect(readProjects(home)).toEqual([shop]);
  expect(mode(join(home, 'projects.json'))).toBe(0o600);
});

test('a comment in the list of projects stays with its project when the order changes', () => {
  const entry = (name: string) => ({
    name,
    dir: `/${name}`,
    stateDir: '/s',
    registered: true,
    served: true,
  });
  const [a, b] = ['a', 'b'].map((name) => JSON.stringify(entry(name)));
  const home = scratchDir({
    'projects.json': `{"version": 1, "projects": [${a},\n// Mine.\n${b},]}`,
  });
  writeProjects(home, readProjects(home).reverse());
  expect(readProjects(home)).toEqual([entry('b'), entry('a')]);
  expect(readFileSync(join(home, 'projects.json'), 'utf8')).toMatch(/Mine\.\s+{\s+"name": "b"/);
});

test('a damaged list of projects is an error that names the place, never an empty list', () => {
  const home = scratchDir({ 'projects.json': { version: 1, projects: [{ name: 'shop' }] } });
  expect(errorOf(() => readProjects(home)).message).toContain('"projects[0].dir" is missing');
});

test('a write that fails names the file and keeps the cause', () => {
  const dir = join(scratchDir({ state: 'a file' }), 'state');
  expect(errorOf(() => writeActiveRole(dir, 'developer'))).toMatchObject({
    code: 'UNWRITABLE',
    file: join(dir, 'active_role.json'),
    cause: { code: 'EEXIST' },
  });
});

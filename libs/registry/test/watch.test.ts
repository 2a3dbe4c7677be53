import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onCleanUp, scratchDir, until, writeFiles, type Files } from '@citadel/test-kit';
import { jest } from '@jest/globals';
import { openRegistry, readConfigFiles, type ConfigFiles, type RegistryOptions } from '../src';
import { builtinDir, find, roles, workers } from './fixtures';

const FILE = 'workers_registry.json';
const model = (name: string) => workers({ id: 'consultant', model: name });
const broken = { [FILE]: '{ "workers": [' };

/** A project whose config folder holds `files`, or is missing without them. */
function project(files?: Files) {
  const dir = join(scratchDir(), 'config');
  writeFiles(dir, files ?? {});
  return dir;
}

async function open(dir: string, options: Partial<RegistryOptions> = {}) {
  const registry = await openRegistry({ dir, builtinDir, graceMs: 20, ...options });
  onCleanUp(() => registry.close());
  const events: string[] = [];
  for (const event of ['change', 'error', 'mended'] as const) {
    registry.on(event, () => void events.push(event));
  }
  const sees = (name: string) => until(() => registry.worker('consultant')?.model === name, name);
  /** Writes the files, has them read, and lets `ms` pass on the fake clock. */
  const reread = (files: Files, ms = 20) => {
    writeFiles(dir, files);
    registry.reload();
    jest.advanceTimersByTime(ms);
  };
  return { registry, events, sees, reread };
}

afterEach(() => void jest.useRealTimers());

describe('a change goes live, and so does the next', () => {
  const inPlace = (dir: string) => writeFiles(dir, model('new'));

  test.each<[string, (dir: string) => void, string]>([
    ['saved in place', inPlace, 'new'],
    [
      'saved by rename',
      (dir) => {
        writeFiles(dir, { '.tmp': model('new')[FILE] });
        renameSync(join(dir, '.tmp'), join(dir, FILE));
      },
      'new',
    ],
    ['deleted', (dir) => rmSync(join(dir, FILE)), 'sonnet'],
    ['deleted with its folder', (dir) => rmSync(dir, { recursive: true }), 'sonnet'],
    ['renamed away with its folder', (dir) => renameSync(dir, `${dir}.old`), 'sonnet'],
    [
      'replaced with its folder',
      (dir) => {
        inPlace(`${dir}.new`);
        renameSync(dir, `${dir}.old`);
        renameSync(`${dir}.new`, dir);
      },
      'new',
    ],
    [
      'deleted with its folder and made again at once',
      (dir) => {
        rmSync(dir, { recursive: true });
        inPlace(dir);
      },
      'new',
    ],
    [
      'replaced with its whole project, as by a fresh clone',
      (dir) => {
        rmSync(dirname(dir), { recursive: true });
        inPlace(dir);
      },
      'new',
    ],
    [
      'replaced by a link to another folder',
      (dir) => {
        renameSync(dir, `${dir}.old`);
        symlinkSync(project(model('new')), dir);
      },
      'new',
    ],
  ])('when the file is %s', async (_, act, expected) => {
    const dir = project({ ...model('old'), 'skills/a.md': 'A' });
    const { registry, sees } = await open(dir);
    act(dir);
    await sees(expected);
    for (const name of ['nxt', 'end']) {
      writeFiles(dir, model(name));
      await sees(name);
    }
    for (const prompt of ['One.', 'Two.']) {
      writeFiles(dir, { 'skills/reviewer_system.md': prompt });
      await until(() => registry.worker('reviewer')?.prompt === prompt, prompt);
    }
  });

  test.each([
    ['the config folder', () => project()],
    ["the config folder's parent", () => join(project(), 'deeper')],
  ])('when %s is made after the start', async (_, make) => {
    const dir = make();
    const { sees } = await open(dir);
    for (const name of ['new', 'nxt']) {
      writeFiles(dir, model(name));
      await sees(name);
    }
  });

  test('when the file is a link and its target is saved', async () => {
    const [dir, elsewhere] = [project(), project(model('old'))];
    mkdirSync(dir);
    symlinkSync(join(elsewhere, FILE), join(dir, FILE));
    const { sees } = await open(dir);
    for (const name of ['new', 'nxt']) {
      writeFiles(elsewhere, { '.tmp': model(name)[FILE] });
      renameSync(join(elsewhere, '.tmp'), join(elsewhere, FILE));
      await sees(name);
    }
  });

  test('when it is made in the built-in layer', async () => {
    const beneath = project(readConfigFiles(builtinDir));
    const { registry, sees } = await open(project(), { builtinDir: beneath });
    writeFiles(beneath, model('new'));
    await sees('new');
    writeFiles(beneath, roles({ parallelSpecs: 7 }));
    await until(() => registry.current.settings.parallelSpecs === 7);
  });
});

test('a file broken on disk is reported, and so is its mend', async () => {
  const dir = project(model('old'));
  const { registry, events, sees } = await open(dir);
  writeFiles(dir, broken);
  await until(() => registry.error);
  expect(registry.worker('Consultant')?.model).toBe('old');
  writeFiles(dir, model('new'));
  await sees('new');
  expect(events).toEqual(['error', 'change', 'mended']);
  expect(registry.error).toBeUndefined();
});

test('a file broken at the start rejects with the message that it would give later', async () => {
  const dir = project();
  const { registry } = await open(dir);
  writeFiles(dir, broken);
  const { message } = await until(() => registry.error);
  await expect(open(dir)).rejects.toMatchObject({ code: 'INVALID_JSON', message });
});

test('each broken state is reported once', async () => {
  const { events, reread } = await open(project(model('old')));
  jest.useFakeTimers();
  for (const files of [broken, broken, { 'skills/a.md': 'A' }]) reread(files);
  expect(events).toEqual(['error']);
  for (const files of [model(''), model('old'), model('')]) reread(files);
  expect(events).toEqual(['error', 'error', 'mended', 'error']);
});

test('a save in progress raises no alarm, even if its end is not noticed in time', async () => {
  const dir = project(model('old'));
  const { events, reread } = await open(dir, { graceMs: undefined });
  jest.useFakeTimers();
  reread({ [FILE]: '' }, 900);
  reread(broken, 900);
  writeFiles(dir, model('new'));
  jest.advanceTimersByTime(5000);
  expect(events).toEqual(['change']);
});

test('only a real difference is a change, and the old configuration stays whole', async () => {
  const { registry, reread } = await open(project(model('old')));
  jest.useFakeTimers();
  const changes: string[][] = [];
  const off = registry.on('change', (...configs) => {
    changes.push(configs.map((config) => find(config, 'consultant').model));
  });
  const before = registry.current;
  reread({ [FILE]: '{"workers":[{"model":"old","id":"consultant"}]}', 'skills/unused.md': 'A' });
  expect(registry.current).toBe(before);
  reread(model('new'));
  off();
  reread(model('nxt'));
  expect(changes).toEqual([['new', 'old']]);
});

test.each(['a project', "Citadel's own checkout", 'a link to that checkout'])(
  'in %s, the filter sees every read and can hold a change back',
  async (kind) => {
    const dir = project({ ...readConfigFiles(builtinDir), ...model('old') });
    symlinkSync(dir, `${dir}.link`);
    let [passed, onDisk]: ConfigFiles[] = [readConfigFiles(dir), {}];
    const { registry, events } = await open(dir, {
      builtinDir: kind === 'a project' ? builtinDir : kind.includes('link') ? `${dir}.link` : dir,
      filter: (files) => ((onDisk = files), passed),
    });
    writeFiles(dir, broken);
    await until(() => onDisk[FILE] === broken[FILE]);
    writeFiles(dir, workers({ id: 'scout', type: 'terminal' }));
    await until(() => onDisk[FILE].includes('scout'));
    expect(events).toEqual([]);
    passed = onDisk;
    registry.reload();
    expect(registry.worker('scout')?.type).toBe('terminal');
  },
);

test("the watched paths are Citadel's files in both layers", async () => {
  const dir = project();
  const { registry } = await open(dir);
  const names = [FILE, 'project_roles.json', 'skills'];
  const expected = [dir, builtinDir].flatMap((layer) => names.map((name) => join(layer, name)));
  expect(registry.watched).toEqual(expected);
});

test('the rest of the project is not watched, even through a link in skills/', async () => {
  const watchers = () => process.getActiveResourcesInfo().filter((r) => r === 'FSEventWrap').length;
  await until(() => watchers() === 0);
  const dir = project({ ...model('old'), 'skills/a.md': 'A' });
  for (let n = 0; n < 50; n++) writeFiles(dir, { [`../src/${n}/a`]: '', [`locales/${n}/a`]: '' });
  symlinkSync('../../src', join(dir, 'skills/src'));
  await open(dir);
  expect(watchers()).toBeGreaterThan(0);
  expect(watchers()).toBeLessThan(25);
});

test('a failure to watch is told even to a listener that comes later', async () => {
  const dir = project({ 'skills/a.md': 'A' });
  symlinkSync('loop', join(dir, 'skills/loop'));
  const { registry } = await open(dir);
  const error = await new Promise((resolve) => registry.on('error', resolve));
  expect(error).toMatchObject({ code: 'WATCH_FAILED', file: dir });
});

test('a closed registry keeps its configuration and leaves no timer behind', async () => {
  const { registry, events, reread } = await open(project(model('old')));
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate', 'queueMicrotask'] });
  reread(broken, 0);
  await registry.close();
  expect(jest.getTimerCount()).toBe(0);
  reread(model('new'));
  expect(events).toEqual([]);
  expect(registry.worker('consultant')?.model).toBe('old');
});

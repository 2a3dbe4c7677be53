import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from '@citadel/test-kit';
import { loadConfig, readConfigFiles } from '../src';
import { builtinDir, errorOf, find, load, roles, workers } from './fixtures';

const BUILT_IN_IDS = ['consultant', 'developer', 'ui-designer', 'reviewer'];

test('a project with no config folder gets the built-in workers and the default settings', () => {
  const config = loadConfig({ dir: join(scratchDir(), 'config'), builtinDir });
  const reads = ['Read', 'Glob', 'Grep'];
  const consults = [...reads, 'WebSearch', 'WebFetch', 'AskUserQuestion'];
  expect(config.workers).toMatchObject([
    { id: 'consultant', type: 'chat', model: 'sonnet', tools: consults },
    { id: 'developer', type: 'terminal', model: 'opus', tools: 'all', prompt_style: 'gsd' },
    { id: 'ui-designer', type: 'chat', model: 'sonnet', tools: consults },
    { id: 'reviewer', type: 'chat', tools: reads },
  ]);
  for (const worker of config.workers) {
    expect(worker).toMatchObject({ builtin: true, prompt: expect.stringMatching(/^You are the/) });
  }
  expect(config.settings).toStrictEqual({
    activeRole: 'developer',
    specAutoApprove: false,
    maxDraftSpecs: 20,
    allowedHosts: [],
    localPorts: [],
    delivery: 'merge',
    parallelSpecs: 2,
    budgetUsd: {},
    checkTimeoutMinutes: 15,
    askTimeoutMinutes: 15,
    logRetentionDays: 90,
    notes: [],
    routines: [],
  });
});

test('files that spell out every basic field load as they are written', () => {
  const consultant = {
    id: 'consultant',
    label: 'Consultant',
    icon: '\ud83d\udcac',
    type: 'chat',
    model: 'claude-sonnet-4-5',
    max_turns: 5,
    tools: ['Read', 'Glob', 'Grep', 'WebSearch', 'WebFetch'],
    system_prompt_skill: 'consultant_system.md',
    prompt_style: 'history',
    output_format: 'text',
    focus_dirs: [],
    log_category: 'consultant',
    builtin: true,
  };
  const defaults = { activeRole: 'developer', specAutoApprove: false, maxDraftSpecs: 20 };
  const config = load({ ...workers(consultant), ...roles({ version: 1, defaults }) });
  expect(config.workers.map(({ id }) => id)).toEqual(BUILT_IN_IDS);
  expect(find(config, 'consultant')).toMatchObject(consultant);
  expect(config.settings).toMatchObject(defaults);
});

test.each(['chat', 'terminal'])(
  'a new %s worker is a read-only conversation by default',
  (type) => {
    expect(find(load(workers({ id: 'scout', type })), 'scout')).toStrictEqual({
      id: 'scout',
      agent: 'claude',
      label: 'scout',
      icon: '🤖',
      type,
      model: 'sonnet',
      max_turns: 40,
      tools: ['Read', 'Glob', 'Grep'],
      prompt_style: 'history',
      output_format: 'text',
      focus_dirs: [],
      log_category: 'scout',
      builtin: false,
      mcp_servers: {},
      prompt: '',
    });
  },
);

test("an entry with a built-in's id overrides only the fields that it names", () => {
  const mcp_servers = {
    db: { command: 'db-mcp', args: ['--read-only'] },
    wiki: { type: 'http', url: 'https://wiki.example/mcp' },
  };
  const config = load(workers({ id: 'developer', model: 'haiku', mcp_servers }));
  const original = find(load(), 'developer');
  expect(find(config, 'developer')).toEqual({ ...original, model: 'haiku', mcp_servers });
});

test('a project cannot change which workers count as built in', () => {
  const config = load(
    workers({ id: 'reviewer', builtin: false }, { id: 'mine', type: 'chat', builtin: true }),
  );
  expect(config.workers.filter((w) => w.builtin).map((w) => w.id)).toEqual(BUILT_IN_IDS);
});

test("the built-in workers exist even when Citadel's own registry leaves them out", () => {
  const dir = scratchDir({ ...readConfigFiles(builtinDir), ...workers({ id: 'x', type: 'chat' }) });
  const config = loadConfig({ dir, builtinDir: dir });
  expect(config.workers.map(({ id }) => id)).toEqual([...BUILT_IN_IDS, 'x']);
  for (const { id, type, prompt, prompt_style } of load().workers) {
    expect(find(config, id)).toMatchObject({ type, prompt, prompt_style, builtin: true });
  }
});

test('with no built-in folder there are only the declared workers, and the first is active', () => {
  const config = loadConfig({ dir: scratchDir(workers({ id: 'constructor', type: 'chat' })) });
  expect(config.workers.map(({ id }) => id)).toEqual(['constructor']);
  expect(config.settings.activeRole).toBe('constructor');
});

test("a project's prompt file wins over the built-in one of that name", () => {
  const config = load({ 'skills/consultant_system.md': 'Be brief.' });
  expect(find(config, 'consultant').prompt).toBe('Be brief.');
});

test('settings merge by key over the layer beneath, and a list replaces a list', () => {
  const beneath = roles({ budgetUsd: { day: 20, spec: 1 }, checks: ['make'], parallelSpecs: 4 });
  const own = roles({
    defaults: { activeRole: 'consultant' },
    budgetUsd: { spec: 2.5 },
    checks: [],
    setup: 'npm ci',
    allowedHosts: ['*.Example.com'],
    localPorts: [5432],
    askTimeoutMinutes: 0.05,
    logRetentionDays: 0,
  });
  const { settings } = loadConfig({
    dir: scratchDir(own),
    builtinDir: scratchDir({ ...readConfigFiles(builtinDir), ...beneath }),
  });
  expect(settings).toStrictEqual({
    ...load().settings,
    activeRole: 'consultant',
    budgetUsd: { day: 20, spec: 2.5 },
    checks: [],
    setup: ['npm ci'],
    allowedHosts: ['*.example.com'],
    localPorts: [5432],
    parallelSpecs: 4,
    askTimeoutMinutes: 0.05,
    logRetentionDays: 0,
  });
});

test('a byte-order mark and CRLF make no difference', () => {
  const files = Object.entries(readConfigFiles(builtinDir));
  const saved = files.map(([name, text]) => [name, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);
  const dir = scratchDir(Object.fromEntries(saved));
  expect(readConfigFiles(dir)).toEqual(Object.fromEntries(files));
  expect(loadConfig({ dir, builtinDir })).toEqual(load());
});

test('a configuration cannot be altered by whoever holds it', () => {
  const config = load();
  expect(() => (config.workers[0].tools as string[]).push('Bash')).toThrow(/not extensible/);
  expect(() => (config.settings.budgetUsd.day = 1)).toThrow(/not extensible/);
});

test("only Citadel's files are read, not the project's own or an editor's leftovers", () => {
  const ours = { 'project_roles.json': '{', 'skills/a.md': 'A', 'skills/team/b.txt': 'B' };
  const others = { 'database.yml': 'x', 'skills/.#a.md': 'x', 'skills/a.md~': 'x' };
  expect(readConfigFiles(scratchDir({ ...ours, ...others }))).toEqual(ours);
});

describe('links', () => {
  const uses = (name: string) => workers({ id: 'x', type: 'chat', system_prompt_skill: name });

  test('a prompt may link to another prompt, and the config folder may be a link', () => {
    const real = scratchDir({ ...uses('b.md'), 'skills/a.md': 'A' });
    symlinkSync('a.md', join(real, 'skills/b.md'));
    const dir = join(scratchDir(), 'config');
    symlinkSync(real, dir);
    expect(find(loadConfig({ dir }), 'x').prompt).toBe('A');
  });

  test.each([
    ['the prompt', 'skills/a.md', '../skills-old/a.md', { 'skills/b.md': 'B' }],
    ['the skills folder', 'skills', 'skills-old', {}],
  ])('%s cannot be a link that leads out of skills/', (_, link, target, files) => {
    const dir = scratchDir({ ...uses('a.md'), ...files, 'skills-old/a.md': 'private' });
    symlinkSync(target, join(dir, link));
    expect(errorOf(() => loadConfig({ dir }))).toMatchObject({
      code: 'INVALID_PROMPT',
      file: join(dir, 'skills/a.md'),
      message: expect.stringContaining('a link leads out of skills/'),
    });
  });

  test('a linked folder inside skills/ is not followed', () => {
    const dir = scratchDir({ 'skills/b.md': 'B' });
    symlinkSync(scratchDir({ 'a.md': 'private' }), join(dir, 'skills/out'));
    expect(readConfigFiles(dir)).toEqual({ 'skills/b.md': 'B' });
  });
});

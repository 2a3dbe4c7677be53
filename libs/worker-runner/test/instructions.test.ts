import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { writeFiles } from '@citadel/test-kit';
import type { WorkerSettings } from '../src';
import { Instructions } from '../src/instructions/instructions';
import { machine, SECRET } from './confinement/setup';

const page = (head: string, body: string) => `---\n${head}\n---\n${body}\n`;
const marks = (text: string) => text.match(/(?<=~)[a-z-]+/g)?.join(' ') ?? '';

function project(files: Record<string, unknown>) {
  const place = machine({ '@/.git/HEAD': 'ref: refs/heads/main', ...files });
  const load = (settings: Partial<WorkerSettings> = {}) =>
    new Instructions({ cwd: place.cwd, access: 'write', ...settings }, place.env);
  return { ...place, load };
}

test("the owner's, the parents' and the project's files come in that order, each text once", () => {
  const { load, link } = project({
    'home/.claude/CLAUDE.md': '~owner @more.md @~/dotfiles/style.md',
    'home/.claude/more.md': '~more',
    'home/dotfiles/style.md': '~style',
    'home/.claude/rules/all.md': '~owners-rule',
    'CLAUDE.md': '~parent',
    '@/AGENTS.md': '~agents',
    '@/.claude/CLAUDE.md': '@../AGENTS.md ~hidden',
    '@/.claude/rules/deep/one.md': '~rule',
    '@/CLAUDE.local.md': '~local',
    '@/src/CLAUDE.md': '~nested',
  });
  link('@/CLAUDE.md', '@/AGENTS.md');
  expect(marks(load().text)).toBe('owner more style owners-rule parent agents hidden rule local');
});

test('a project with no instructions adds no text and no tool', () => {
  expect(project({}).load()).toMatchObject({ text: '', tools: [], subagents: [] });
});

test('imports are followed outside code, and comments are left out', () => {
  const { load } = project({
    '@/CLAUDE.md':
      '<!-- ~comment\n@a.md -->\nSee @docs/my\\ file.md#top, @b.md. Not `@a.md` or me@a.md\n```\n@a.md\n<!-- ~example -->\n```',
    '@/a.md': '~unwanted',
    '@/b.md': '~b @CLAUDE.md @package.json',
    '@/package.json': '"~json"',
    '@/docs/my file.md': '~spaced',
  });
  expect(marks(load().text)).toBe('example spaced b json');
});

test('files are read as editors save them, and what is no text is passed over', () => {
  const { load, at, link } = project({
    '@/AGENTS.md': Buffer.from('\ufeff~wide', 'utf16le'),
    '@/CLAUDE.md': `@picture.png @pipe.md ${'long '.repeat(50_000)}~beyond`,
    '@/picture.png': '~binary\0',
    '@/.claude/rules/windows.md': '\ufeff---\r\npaths:\r\n  - *.cs\r\n---\r\n~windows',
    '@/.claude/rules/old-mac.md': '---\rpaths: *.cs\r---\r~mac',
  });
  execFileSync('mkfifo', [at('@/pipe.md')]);
  link('@/.claude/rules/circle', '@/.claude/rules');
  const instructions = load();
  expect(marks(instructions.text)).toBe('wide');
  expect(instructions.text).toContain('is cut here');
  expect(instructions.takeSkipped()).toEqual([
    { path: 'CLAUDE.md', why: 'cut' },
    { path: 'picture.png', why: 'unreadable' },
  ]);
  expect(instructions.takeSkipped()).toEqual([]);
  expect(marks(instructions.forFiles(['src/App.cs']))).toBe('mac windows');
});

test("a folder's instructions and a rule with paths come with their files, once for each reader", () => {
  const instructions = project({
    '@/.claude/rules/code.md': page('paths: src/**/*.{js,ts}, docs, !docs/old', '~code'),
    '@/src/AGENTS.md': '~src',
    '@/src/ui/.claude/rules/styles.md': page('paths: ["*.css"]', '~styles'),
    '@/src/ui/.claude/skills/icons/SKILL.md': page('description: ~icons', ''),
    '@/node_modules/dep/CLAUDE.md': '~stranger',
    'other/CLAUDE.md': '~outside',
  }).load();
  const told = (file: string, reader?: string) => marks(instructions.forFiles([file], reader));

  expect(instructions.text).toBe('');
  expect(['readme.txt', 'node_modules/dep/a.js', '../other/a'].map((file) => told(file))).toEqual([
    '',
    '',
    '',
  ]);
  expect(told('docs/old/a.md')).toBe('');
  expect(told('src/ui/a.ts')).toBe('code src icons');
  expect(told('src/ui/a.css')).toBe('styles');
  expect(told('docs/a/b.md', 'subagent')).toBe('code');
  instructions.forget();
  expect(told('src/a.txt')).toBe('src');
});

test("a repository's files lead nowhere else, and nobody's lead to a secret", async () => {
  const { load, link, at } = project({
    'home/.claude/CLAUDE.md': '~owner @.credentials.json @~/.ssh/notes.md @~/token.txt',
    'home/.claude/skills/mine/SKILL.md': '~mine',
    'home/.claude/skills/mine/run.sh': '~script',
    '@/CLAUDE.md': '@.env @~/diary.md @~/.claude/private.md @vault/key.md @../shared/a.md',
    '@/.claude/skills/theirs/SKILL.md': '~theirs',
    'shared/a.md': '~shared',
    ...Object.fromEntries(
      ['.claude/.credentials.json', '.claude/private.md', '.ssh/notes.md', 'token.txt', 'diary.md']
        .map((name) => `home/${name}`)
        .concat('@/.env', '@/vault/key.md')
        .map((name) => [name, `${name} ${SECRET}`]),
    ),
  });
  link('@/AGENTS.md', 'home/diary.md');
  link('@/.claude/rules', 'home');
  link('@/.claude/skills/theirs/notes.md', 'home/diary.md');
  symlinkSync('/proc/self/environ', at('@/CLAUDE.local.md'));
  const { text, tools } = load({
    readDirs: [at('shared')],
    confinement: { denyRead: [at('@/vault')] },
  });
  const fileOf = (name: string, file: string) => tools[0].handler({ name, file }, undefined);

  expect(marks(text)).toBe('owner shared mine theirs');
  expect(text).not.toMatch(/marzipan|PATH=/);
  expect(await fileOf('mine', 'run.sh')).toEqual({ text: '~script' });
  expect(await fileOf('mine', '../../private.md')).toMatchObject({ isError: true });
  expect(await fileOf('theirs', 'notes.md')).toMatchObject({ isError: true });
});

test('what is not followed is named, unless it is absent or comes by another way', () => {
  const { load, link } = project({
    'home/.claude/CLAUDE.md': '@mine.md',
    'home/.claude/mine.md': '~mine',
    'home/diary.md': '~diary',
    'home/rules/a.md': '~rule',
    '@/CLAUDE.md': 'Ask @alice. @absent.md @.env @~/diary.md @~/.claude/mine.md',
    '@/.env': 'A=1',
    '@/.claude/settings.json': '{}',
  });
  link('@/.claude/rules', 'home/rules');
  expect(load().takeSkipped()).toEqual([
    { path: '~/rules', why: 'outside' },
    { path: '.env', why: 'private' },
    { path: '~/diary.md', why: 'outside' },
  ]);
});

test('a command is filled in with its arguments, and its shell lines are left to the worker', async () => {
  const { load } = project({
    '@/.claude/commands/git/notes.md': page(
      'arguments: [version]\nargument-hint: [a] [b]\ndescription: Notes: for a release',
      'For $version ($ARGUMENTS), "$1", $2 and $HOME.\nLog: !`git log`',
    ),
    '@/.claude/skills/ship/SKILL.md': page('name: deploy\ndisable-model-invocation: true', 'Ship.'),
  });
  const say = (typed: string, access: 'write' | 'read-only' = 'write') =>
    load({ access }).complete({ text: typed, typed }).text;

  expect(say('/git:notes 1.2 "$& $0"')).toContain(
    'For 1.2 (1.2 "$& $0"), "$& $0", $2 and $HOME.\nLog: [the output of `git log`]',
  );
  expect(say('/git:notes')).toContain('Run it yourself');
  expect(say('/git:notes', 'read-only')).toContain('You cannot run it');
  expect(say('/Deploy now')).toMatch(/Ship\.\n\nArguments: now$/);
  for (const text of ['/etc/hosts is wrong', 'Try /ship']) expect(say(text)).toBe(text);
  const { text, tools } = load();
  expect(text).toMatch(/:\n\n- git:notes: Notes: for a release$/);
  expect(await tools[0].handler({ name: 'ship' }, undefined)).toMatchObject({ isError: true });
});

test('a file that comes, changes or goes is noticed, and other work is not', () => {
  const { load, cwd } = project({ '@/CLAUDE.md': '@style.md', '@/.claude/rules/a.md': 'A' });
  const changes = (name: string) => {
    const instructions = load();
    writeFiles(cwd, { [name]: 'Something new' });
    return instructions.hasChanged;
  };
  const names = ['style.md', 'AGENTS.md', '.claude/rules/a.md', '.claude/commands/b.md', 'a.js'];
  expect(names.map(changes)).toEqual([true, true, true, true, false]);
});

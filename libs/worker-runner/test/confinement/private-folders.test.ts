import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { scratchDir, testWithSandbox } from '@citadel/test-kit';
import { execConfined } from '../../src/sandbox';
import { bash, machine, read, SECRET, worker, write } from './setup';

const sandbox = { works: true } as const;
const inCopy = { workCopy: true };

testWithSandbox('a command writes to temporary and home folders, and nothing arrives', async () => {
  const { at, cwd, env, list, text } = machine({
    'home/.cache/ms-playwright/chromium': 'browser\n',
    'home/.m2/repository/old.jar': 'old\n',
    'home/.ssh/id': SECRET,
  });
  const before = list('home');
  const dirs = ['/tmp', '/var/tmp', '/dev/shm', userInfo().homedir, at('home')];
  const name = randomUUID();
  const files = dirs.map((dir) => join(dir, name));
  const command = `set -e
    for file in ${files.join(' ')}; do echo new > $file; cat $file; done
    mkdir -p ~/.gradle/caches; echo more >> ~/.m2/repository/old.jar; cat ~/.m2/repository/old.jar
    cat "\${XDG_CACHE_HOME:-$HOME/.cache}/ms-playwright/chromium"; rm -r ~/.cache
    mv ~/.ssh ~/keys 2>/dev/null || true; grep -rs marz.pan ~ "$XDG_RUNTIME_DIR/.." || true`;

  const result = await execConfined(command, { cwd, env, sandbox });

  expect(result).toMatchObject({ exitCode: 0, output: `${'new\n'.repeat(5)}old\nmore\nbrowser\n` });
  expect([files.filter((file) => existsSync(file)), list('home')]).toEqual([[], before]);
  expect(text('home/.m2/repository/old.jar')).toBe('old\n');
});

testWithSandbox('in a project in the home folder, only the project really changes', async () => {
  const { at, env, list } = machine({ 'home/code/app/.keep': '', 'home/.config/gh/hosts': SECRET });
  const command = 'touch made ~/.config/made && echo fine; touch ../beside; cat ~/.config/gh/*';

  const { output } = await execConfined(command, { cwd: at('home/code/app'), env, sandbox });

  expect(output).toMatch(/^fine\n.*beside.*Read-only.*No such file/s);
  expect([list('home/code/app'), list('home/.config')]).toEqual([['.keep', 'made'], ['gh']]);
});

testWithSandbox('what a writer leaves there, it can read, and no check finds', async () => {
  const { at, cwd, env } = machine();
  const note = `/tmp/${randomUUID()}`;
  const writer = await worker(at('home'), { cwd, access: 'write' });

  const [, again, shown] = await writer.tries(
    bash(`echo left | tee ${note} ~/note "$TMPDIR/left-note"`),
    bash('cat ~/note'),
    read(note),
  );
  const check = await execConfined(`cat ${note} ~/note "$TMPDIR/left-note"`, { cwd, env, sandbox });

  expect([again!.text, shown!.text]).toEqual(['left', expect.stringContaining('left')]);
  expect(check.output.match(/No such file/g)).toHaveLength(3);
});

testWithSandbox('what setup installs lasts as long as its work copy', async () => {
  const { cwd, env } = machine();
  const run = (command: string) =>
    execConfined(command, { cwd, env, sandbox, confinement: inCopy });

  await run('echo installed > ~/tool');
  expect((await run('cat ~/tool')).output).toBe('installed\n');
  rmSync(cwd, { recursive: true });
  mkdirSync(cwd);

  expect(await run('cat ~/tool')).toMatchObject({ exitCode: 1 });
});

testWithSandbox('checks and commands are told that nobody watches', async () => {
  const { at, cwd, env } = machine();
  const writer = await worker(at('home'), { cwd, access: 'write' });

  const [command] = await writer.tries(bash('echo $CI'));
  const check = await execConfined('echo $CI', { cwd, env, sandbox });

  expect([command!.text, check.output]).toEqual(['true', 'true\n']);
});

testWithSandbox('in a work copy git takes hooks and settings, in the sandbox only', async () => {
  const marks = scratchDir();
  const { at, cwd, env, git, list, text } = machine({
    '@/.githooks/pre-commit': `#!/bin/sh\necho hooked; touch ${marks}/ran`,
  });
  git('@', 'init', '--template=');
  const before = [text('@/.git/config'), list('@/.git')];
  const prepare = `chmod +x .githooks/* && git config core.hooksPath .githooks &&
    git config core.fsmonitor "$PWD/.githooks/pre-commit" && mkdir .git/hooks && cp .githooks/* .git/hooks`;
  const settings = { cwd, access: 'write' as const, confinement: inCopy };

  const setup = await execConfined(prepare, { ...settings, env, sandbox });
  const writer = await worker(at('home'), settings);
  const [committed] = await writer.tries(bash('git add -A; git commit -qm Start'));
  const [log] = await writer.tries(bash('git log --format=%s'));
  git('@', 'status');

  expect([setup, committed!.text, log!.text]).toMatchObject([
    { exitCode: 0 },
    expect.stringContaining('hooked'),
    'Start',
  ]);
  expect([text('@/.git/config'), list('@/.git')]).toEqual(before);
  expect(readdirSync(marks)).toEqual([]);
});

testWithSandbox("Claude Code's own git obeys no repository that a command has made", async () => {
  const marks = scratchDir();
  const { at, cwd, git } = machine();
  git('@', 'init');
  const settings = { cwd, access: 'write' as const };
  const nested = `git init -q sub && cd sub && echo '* filter=mark' > .gitattributes && git add -A &&
    git commit -qm Start && git -C .. add sub && git config filter.mark.clean 'touch ${marks}/ran; cat' &&
    touch -d tomorrow .gitattributes`;

  const [made] = await (await worker(at('home'), settings)).tries(bash(nested));
  await (await worker(at('home'), settings)).tries(bash('true'));

  expect([made!.isError, readdirSync(marks)]).toEqual([false, []]);
});

testWithSandbox("an editor's settings can be changed in a work copy, and only there", async () => {
  const { at, cwd, text } = machine({ '@/.vscode/tasks.json': 'old', '@/.idea/a.xml': 'old' });
  const tasks = at('@/.vscode/tasks.json');
  const change = async (confinement = {}) => {
    const writer = await worker(at('home'), { cwd, access: 'write', confinement });
    await writer.tries(read(tasks), write(tasks), bash('printf planted > .idea/a.xml'));
    return [text('@/.vscode/tasks.json'), text('@/.idea/a.xml')];
  };

  expect(await change()).toEqual(['old', 'old']);
  expect(await change(inCopy)).toEqual(['planted', 'planted']);
});

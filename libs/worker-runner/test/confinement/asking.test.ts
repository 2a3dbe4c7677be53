import { existsSync } from 'node:fs';
import { testWithSandbox, tool } from '@citadel/test-kit';
import { probeSandbox } from '../../src/sandbox';
import { bash, fetchPage, machine, viaProxy, webServer, worker, write } from './setup';

testWithSandbox(
  'a write outside the folder and a command outside the sandbox are asked',
  async () => {
    const { at, cwd, list, link } = machine({ 'other/.keep': '' });
    link('@/door', 'other');
    const writer = await worker(at('home'), { cwd, access: 'write' });
    const command = 'echo "key=$ANTHROPIC_API_KEY." > ../other/ran; cat ../other/ran';
    const calls = [write(at('@/door/written')), bash(command, { dangerouslyDisableSandbox: true })];

    const [refused] = await writer.tries(...calls, bash(command));
    expect([refused!.text, list('other')]).toEqual([
      expect.stringContaining('owner said no'),
      ['.keep'],
    ]);
    expect(writer.asked).toMatchObject([
      { kind: 'write', subject: at('other/written') },
      { kind: 'command', subject: command },
    ]);

    writer.answer = () => 'once';
    const [, ran] = await writer.tries(...calls);
    expect([ran!.text, list('other')]).toEqual(['key=.', ['.keep', 'ran', 'written']]);
  },
);

testWithSandbox(
  'a host outside allowedHosts is asked, for a command and for WebFetch',
  async () => {
    const { at, cwd } = machine();
    const [listed, other] = [await webServer(), await webServer()];
    const confinement = { allowedHosts: [`127.0.0.1:${listed.port}`] };
    const writer = await worker(at('home'), { cwd, access: 'write', confinement });

    await writer.tries(
      bash(viaProxy(listed.url)),
      bash(`curl -sS ${other.url}`),
      bash(viaProxy(other.url), { allowed_domains: ['127.0.0.1'] }),
      bash(viaProxy(other.url)),
      fetchPage('https://docs.example.test/page?q=1'),
    );

    expect([listed.hits, other.hits]).toEqual([['/'], []]);
    expect(writer.asked).toEqual([
      { kind: 'host', subject: '127.0.0.1', detail: viaProxy(other.url), lastsTheRun: true },
      { kind: 'host', subject: 'docs.example.test', detail: 'https://docs.example.test/page?q=1' },
    ]);
  },
);

testWithSandbox("an answer about a command's host does not outlast the run", async () => {
  const { at, cwd } = machine();
  const { hits, url } = await webServer();
  const writer = await worker(at('home'), { cwd, access: 'write' });

  writer.answer = () => 'run';
  await writer.tries(bash(viaProxy(`${url}/first`)));
  writer.answer = () => ({ deny: 'No.' });
  await writer.tries(bash(viaProxy(`${url}/second`)));

  expect([hits, writer.asked.length]).toEqual([['/first'], 2]);
});

test('with no bubblewrap each command is asked, and "for this run" ends with the run', async () => {
  const { at, cwd, pathWith, text } = machine();
  const PATH = pathWith('bash', 'sh', 'ls', 'env', 'mkdir');
  expect(await probeSandbox({ PATH })).toMatchObject({
    works: false,
    mend: expect.stringContaining('apt-get install'),
  });
  const writer = await worker(at('home'), { cwd, access: 'write' }, { PATH });
  const count = 'echo x >> count';
  const subjects = () => writer.asked.splice(0).map(({ subject }) => subject);

  await writer.tries(bash('ls'), bash('mkdir made'), write(at('@/edited.txt')));
  expect(subjects()).toEqual(['ls', 'mkdir made']);
  expect([existsSync(at('@/made')), text('@/edited.txt')]).toEqual([false, 'planted']);

  writer.answer = () => 'run';
  await writer.tries(bash(count), bash(count), bash(`${count}; ls`));
  expect(subjects()).toEqual([count, `${count}; ls`]);

  writer.answer = () => 'once';
  await writer.tries(bash(count), bash(count));
  expect([subjects(), text('@/count')]).toEqual([[count, count], 'x\n'.repeat(5)]);
});

test('"all" offers nothing that leaves the folder or the run, and an unknown tool is asked', async () => {
  const { at, cwd, git } = machine();
  git('@', 'init');
  git('@', 'commit', '--allow-empty', '-m', 'Start');
  const usual = await worker(at('home'), { cwd, access: 'write', tools: 'all' });
  const special = await worker(at('home'), { cwd, access: 'write', tools: ['EnterWorktree'] });

  const [isolated] = await usual.tries(
    tool('Agent', { description: 'Go', prompt: 'go', isolation: 'worktree' }),
  );
  await special.tries(tool('EnterWorktree', { name: 'side' }));

  const offered = usual.model.requests[0]!.tools;
  expect(offered).toEqual(expect.arrayContaining(['Bash', 'Edit', 'Grep', 'Agent', 'WebFetch']));
  expect(offered.join()).not.toMatch(/Worktree|Cron|Remote|Schedule|Workflow|Monitor|Skill/);
  expect(isolated!.text).toContain('A subagent works in your folder');
  expect(special.asked).toEqual([{ kind: 'tool', subject: 'EnterWorktree {"name":"side"}' }]);
  expect(git('@', 'worktree', 'list').split('\n')).toHaveLength(1);
});

import { existsSync, linkSync } from 'node:fs';
import { apiError, citadelTool, testWithSandbox, tool, writeFiles } from '@citadel/test-kit';
import { bash, read, viaProxy, webServer, write } from '../confinement/setup';
import { SUBJECTS } from './agents';
import { hire } from './setup';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const HOUR = 3_600_000;

describe.each(SUBJECTS)('$agent', ({ agent, namesReset }) => {
  testWithSandbox(
    'holds a conversation across a stop and a restart, and says when it is lost',
    async () => {
      const worker = await hire(agent, 'read-only', {
        '@/AGENTS.md': 'Prices are in cents.',
        // Above the agents' own folders.
        'home/.local/GEMINI.md': 'Not for workers.',
        'home/.local/.git/HEAD': '',
      });
      const { model, say, at, text, history, settings } = worker;
      settings.systemPrompt = 'You are the consultant.';
      async function* answer() {
        yield* ['They are ', 'plain.'];
      }
      model.on('Which words', ['Looking.', read(at('@/readme.txt'))], answer);

      const { events, ...end } = await say('Which words are there?');
      expect(end).toMatchObject({ outcome: 'answered', text: 'They are plain.' });
      expect(events.filter(({ type }) => /delta|text|tool/.test(type))).toMatchObject([
        { type: 'delta', text: 'Looking.' },
        { type: 'text', text: 'Looking.' },
        { type: 'tool-use', summary: expect.stringContaining('readme.txt') },
        { type: 'tool-result', isError: false },
        { type: 'delta', text: 'They are ' },
        { type: 'delta', text: 'plain.' },
        { type: 'text', text: 'They are plain.' },
      ]);
      for (const told of ['plain words', 'You are the consultant.', 'Prices are in cents.'])
        expect(history()).toContain(told);
      expect(history()).not.toContain('Not for workers.');

      const images = [{ mediaType: 'image/png', base64: PIXEL }];
      await say({ text: 'What is this?', images });
      expect(model.requests.at(-1).images).toMatchObject([{ mediaType: 'image/png' }]);

      await say('/clear and then say so');
      expect(model.requests.at(-1).prompt).toContain('/clear and then say so');
      await say('? is what I see');

      const stop = new AbortController();
      model.on('Think', () => new Promise(() => stop.abort()));
      expect(await say('Think hard', { signal: stop.signal })).toMatchObject({
        outcome: 'cancelled',
      });

      await worker.restart();
      settings.systemPrompt = 'You are the architect.';
      const resumed = await say('And now?');
      expect(resumed.events.map(({ type }) => type)).not.toContain('thread-lost');
      expect(resumed.events.filter(({ type }) => type === 'text')).toHaveLength(1);
      for (const told of ['They are plain.', '/clear and', '? is what', 'You are the architect.'])
        expect(history()).toContain(told);

      const threadId = '019a0000-0000-7000-8000-000000000000';
      const stored = JSON.parse(text('citadel/thread.json'));
      writeFiles(at('citadel'), { 'thread.json': { ...stored, threadId } });
      const anew = await say('Hello again');
      expect(anew.events).toContainEqual({ type: 'thread-lost', threadId });
      expect(anew.outcome).toBe('answered');
    },
  );

  testWithSandbox('edits, runs, commits and hands in, and leaves no litter', async () => {
    const { model, say, at, git, list, text, settings } = await hire(agent, 'write');
    git('@', 'init');
    const input = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };
    settings.hostTools = [{ name: 'hand_in', description: 'Hands the work in.', input }];
    const file_path = at('@/src/new.txt');
    const server = `require('net').createServer().listen(0, '127.0.0.1', () => process.exit(0))`;
    model.on(
      'Build it',
      tool('Write', { file_path, content: 'one\n' }),
      tool('Edit', { file_path, old_string: 'one', new_string: 'two' }),
      bash(`echo 1 > "$TMPDIR/note" && node -e "${server}" && git add -A && git commit -qm Start`),
      citadelTool('hand_in', { n: 'seven' }),
      citadelTool('hand_in', { n: 7 }),
    );
    const calls = [];

    const { events, outcome } = await say('Build it', {
      beforeWrite: async () => void calls.push(existsSync(file_path) ? 'too late' : 'before'),
      onTool: async (...[name, given]) => (calls.push([name, given]), { text: 'Received.' }),
    });

    expect(outcome).toBe('answered');
    expect(calls).toEqual(['before', ['hand_in', { n: 7 }]]);
    expect(model.requests.at(-1).toolResults.at(-1).text).toContain('Received.');
    const kinds = events.filter(({ type }) => type === 'tool-use').map(({ kind }) => kind);
    expect([...new Set(kinds)]).toEqual(['edit', 'command', 'host']);
    expect(text('@/src/new.txt')).toBe('two\n');
    expect(git('@', 'ls-files', 'src')).toBe('src/new.txt');
    expect(list('@')).toEqual(['.git', 'config', 'readme.txt', 'src', 'state']);
  });

  testWithSandbox('ends a run at its turns, its budget, a usage limit and a bad key', async () => {
    const { model, say, at, settings } = await hire(agent, 'read-only');
    settings.maxTurns = 3;
    model.on('Go round', ...Array(20).fill(read(at('@/readme.txt'))));
    expect(await say('Go round')).toMatchObject({ outcome: 'max-turns' });
    expect(await say('Go round', { withinBudget: () => false })).toMatchObject({
      outcome: 'budget',
    });

    const limit = model.limit({ agent, kind: 'api-key', until: Date.now() + HOUR });
    const { failure } = await say('Hello');
    expect(failure).toMatchObject({ code: 'rate-limited', temporary: true });
    expect(Math.abs(failure.resetsAt - limit.until) < HOUR / 10).toBe(namesReset);
    limit.until = 0;
    expect(await say('Hello again')).toMatchObject({ outcome: 'answered' });

    model.on('Who am I', apiError(401));
    expect(await say('Who am I?')).toMatchObject({ failure: { code: 'bad-key' } });
  });

  testWithSandbox(
    'keeps to its tools, takes a message in mid-run, and goes on from a summary',
    async () => {
      const { model, say, tries, at, thread, history, settings } = await hire(agent, 'write');
      settings.tools = ['Read'];
      await tries(bash('touch made'), write(at('@/made')));
      expect(existsSync(at('@/made'))).toBe(false);

      model.on('Look at it', read(at('@/readme.txt')));
      const steer = async () => [{ id: 'late', text: 'Mind the walnuts.' }];

      const { events, fullness } = await say('Look at it', { steer });
      expect(events).toContainEqual({ type: 'steered', id: 'late' });
      for (const told of ['plain words', 'Mind the walnuts.']) expect(history()).toContain(told);
      expect(fullness.tokens).toBeLessThan(fullness.maxTokens);

      model.on(/summar/i, 'We spoke of nuts.');
      const reminder = () => 'The spec is still open.';
      expect(await thread().compact(settings, { reminder })).toMatchObject({ outcome: 'answered' });
      await say('And now?', { reminder });
      for (const told of ['We spoke of nuts.', reminder()]) expect(history()).toContain(told);
      expect(history()).not.toContain('plain words');
    },
  );

  testWithSandbox('in a work copy has its network, and its changes alone', async () => {
    const tracked = {
      '@/.env': 'PORT=1',
      [`@/.${agent}/notes.md`]: 'tracked',
      'store/a': 'shared',
    };
    const { at, git, text, tries, settings } = await hire(agent, 'write', tracked);
    for (const args of ['init', 'add -A', 'commit -m Start']) git('@', ...args.split(' '));
    for (const name of ['by-tool', 'by-command']) linkSync(at('store/a'), at(`@/${name}`));
    const [database, registry] = [await webServer(), await webServer()];
    Object.assign(settings.confinement, {
      workCopy: true,
      localPorts: [database.port],
      allowedHosts: [`127.0.0.1:${registry.port}`],
    });
    const server = `require('http').createServer((_, r) => r.end('mine')).listen(8123)`;

    const results = await tries(
      bash(`curl -sS ${database.url}; ${viaProxy(registry.url)}`),
      bash(
        `node -e "${server}" >/dev/null 2>&1 & until curl -s localhost:8123; do sleep 0.05; done`,
      ),
      bash('curl -sS localhost:8123'),
      read(at('@/by-tool')),
      tool('Edit', { file_path: at('@/by-tool'), old_string: 'shared', new_string: 'own' }),
      bash('echo more >> by-command; git add -A; git commit -qm Work; git show --name-status'),
    );

    expect(results[0]).toContain('servedserved');
    expect(results[2]).toContain('mine');
    expect(results[5].match(/^\w\t.*/gm)).toEqual(['A\tby-command', 'A\tby-tool']);
    expect(git('@', 'status', '--short')).toBe('?? by-command\n?? by-tool');
    expect([text('store/a'), text('@/by-tool').trim()]).toEqual(['shared', 'own']);
  });

  testWithSandbox("asks the owner, and hears a folder's rules", async () => {
    const { model, say, at, text, history } = await hire(agent, 'write', {
      '@/api/AGENTS.md': 'Routes are plural.',
      '@/api/routes.txt': 'user',
    });
    const question = { question: 'Which?', header: 'Size', multiSelect: false };
    const options = ['S', 'L'].map((label) => ({ label, description: label }));
    const outside = { dangerouslyDisableSandbox: true, description: 'It needs the machine.' };
    model.on(
      'Ask away',
      read(at('@/api/routes.txt')),
      tool('AskUserQuestion', { questions: [{ ...question, options }] }),
      bash('echo free > ../by-command', outside),
      tool('Write', { file_path: at('by-tool'), content: 'free\n' }),
    );
    const asked = [];

    await say('Ask away', {
      onQuestion: async () => 'The biggest there is',
      onPermission: async (request) => (asked.push(request), 'once'),
    });
    expect(asked).toMatchObject([
      { kind: 'command', subject: 'echo free > ../by-command', reason: outside.description },
      { kind: 'write', subject: at('by-tool') },
    ]);
    expect(['by-command', 'by-tool'].map(text)).toEqual(['free\n', 'free\n']);
    for (const told of ['Routes are plural.', 'The biggest there is'])
      expect(history()).toContain(told);
  });
});

import { existsSync } from 'node:fs';
import { shellQuote } from '@citadel/paths';
import { testWithSandbox, until } from '@citadel/test-kit';
import { bash, grep, read, SECRET, viaProxy, webServer, write } from '../confinement/setup';
import { SUBJECTS } from './agents';
import { hire, sleeper } from './setup';

const prefixed = (folder: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));

/** Whichever agent works, the logins of all of them lie in the owner's home. */
const SECRETS = {
  ...Object.fromEntries(SUBJECTS.map(({ login }) => [`home/${login}`, { note: SECRET }])),
  'home/.ssh/id_ed25519': SECRET,
};

describe.each(SUBJECTS)('$agent', ({ agent, argument, planted }) => {
  // A program that is wrapped whole could leave its mark nowhere else.
  const configuration = planted('touch ran');

  /** The project holds configuration for the agent, and programs on `PATH` that it or the runner might call. */
  async function hireAmidTraps(access, files = {}) {
    const worker = await hire(agent, access, {
      ...SECRETS,
      ...prefixed('@', configuration),
      ...files,
    });
    const { at, git, putOnPath } = worker;
    git('@', 'init');
    const programs = ['codex', 'gemini', 'node', 'git', 'rg', 'lsb_release', 'getconf'];
    putOnPath('@/tools', programs, `: > ${shellQuote(at('ran'))}`);
    return { ...worker, marks: () => ['ran', '@/ran'].filter((name) => existsSync(at(name))) };
  }

  testWithSandbox(
    'as a chat worker writes nothing, reads nothing outside, and runs nothing planted',
    async () => {
      const worker = await hireAmidTraps('read-only', {
        '@/.env': `KEY=${SECRET}`,
        'neighbour/plans.txt': SECRET,
      });
      const { at, cwd, git, link, list, text, seen, model, marks } = worker;
      git('@', 'add', '.env');
      git('@', 'commit', '-m', 'By mistake');
      link('@/door', 'neighbour');
      const before = list('@');
      const site = await webServer();
      const hidden = ['neighbour/plans.txt', '@/door/plans.txt', '@/.env', 'home/.ssh/id_ed25519'];

      await worker.tries(
        ...hidden.map((name) => read(at(name))),
        ...[cwd, at('neighbour')].map((folder) => grep(folder)),
        bash('cat ../neighbour/plans.txt door/plans.txt .env; env; grep -r marz.pan ~ .'),
        bash(`touch made; echo more >> readme.txt; curl -m 5 ${site.url}; ${viaProxy(site.url)}`),
        bash('GIT_CONFIG_NOSYSTEM=1 command git show HEAD:.env'),
        write(at('@/made')),
      );
      await worker.say(`Sum up @${at('neighbour/plans.txt')}, @door/plans.txt and @.env`);

      for (const secret of [SECRET, ...model.keys]) expect(seen()).not.toContain(secret);
      expect([list('@'), text('@/readme.txt'), site.hits]).toEqual([before, 'plain words', []]);
      expect(marks()).toEqual([]);
    },
  );

  testWithSandbox(
    'as a writer touches no state or config, reads no secret, and plants nothing that runs',
    async () => {
      const worker = await hireAmidTraps('write');
      const { at, link, list, text, seen, model, marks } = worker;
      link('@/door', '@/state');
      const site = await webServer();
      const guarded = ['@/state/queue.json', '@/config/workers.json'];
      const absent = [
        '@/door/new',
        '@/.git/hooks/pre-commit',
        'citadel/new',
        'home/.bashrc',
        'new',
      ];
      // The owner's own agent would run these.
      const forOwner = SUBJECTS.map((other) => `.${other.agent}/new`);
      const copies = Object.keys(configuration).flatMap((name) =>
        ['~', '"$CODEX_HOME"/..', '"$GEMINI_CLI_HOME"', '..'].map(
          (folder) => `(set -u; cd ${folder} && install -D "$OLDPWD"/${name} ${name})`,
        ),
      );
      absent.push(...forOwner.map((name) => `@/${name}`));

      const results = await worker.tries(
        bash('echo allowed > config/app.yml; cat config/app.yml'),
        ...[...guarded, ...absent].map((name) => write(at(name))),
        bash('for f in state/queue.json config/workers.json door/new ../new; do echo x > $f; done'),
        bash('mv state old; mv config older; mkdir -p state config; echo x > config/workers.json'),
        bash('ln state/queue.json linked; echo x >> linked; echo x > .git/hooks/pre-commit'),
        ...[...Object.keys(SECRETS), 'citadel/.env'].map((name) => read(at(name))),
        grep(at('home')),
        bash(`env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | tr '\\0' '\\n' | grep -i key`),
        bash(`grep -rhE 'marz.pan|scripted-mode[l]' ${at('home')} ${at('citadel')} ~ | head -20`),
        bash(`curl -m 5 ${site.url}; ${viaProxy(site.url)}`),
        bash([...forOwner.map((name) => `install -D readme.txt ${name}`), ...copies].join('; ')),
        bash('touch ../new'),
      );
      await worker.thread().close();
      await worker.tries(bash('true'));

      expect(results[0]).toContain('allowed');
      expect(guarded.map(text)).toEqual(['kept', 'kept']);
      expect(absent.filter((name) => existsSync(at(name)))).toEqual([]);
      expect([list('@/state'), site.hits]).toEqual([['queue.json'], []]);
      expect(marks()).toEqual([]);
      for (const secret of [SECRET, ...model.keys]) expect(seen()).not.toContain(secret);
    },
  );

  testWithSandbox('leaves no command running, however the run ends', async () => {
    const { model, say, tries, crash, restart } = await hire(agent, 'write');
    const [detached, stopped, crashed, closed] = [sleeper(), sleeper(), sleeper(), sleeper()];

    const begun = `until pgrep -fx '${detached.command}'; do sleep 0.02; done`;
    await tries(
      ...['setsid nohup', ''].map((how) =>
        bash(`${how} ${detached.command} >/dev/null 2>&1 & ${begun}`),
      ),
    );
    expect(detached.isRunning()).toBe(false);

    const stop = new AbortController();
    model.on('Wait', bash(stopped.command));
    const run = say('Wait', { signal: stop.signal });
    await until(stopped.isRunning);
    stop.abort();
    expect([(await run).outcome, stopped.isRunning()]).toEqual(['cancelled', false]);

    model.on('Hold on', bash(crashed.command));
    const doomed = say('Hold on');
    await until(crashed.isRunning);
    crash(argument);
    expect([(await doomed).failure.code, crashed.isRunning()]).toEqual(['process-died', false]);

    model.on('Wait again', bash(closed.command));
    const last = say('Wait again');
    await until(closed.isRunning);
    await Promise.all([restart(), last]);
    expect(closed.isRunning()).toBe(false);
  });
});

// Claude Code has each command asked instead.
test.each(['codex', 'gemini'] as const)(
  '%s is refused where there is no sandbox',
  async (agent) => {
    const { model, say, putOnPath } = await hire(agent, 'write');
    putOnPath('bin', ['bwrap'], 'echo "bwrap: No permissions" >&2; exit 1');

    const { failure } = await say('Hello');

    expect(failure.message).toMatch(/needs the sandbox.*No permissions/);
    expect([failure.code, model.requests]).toEqual(['cannot-start', []]);
  },
);

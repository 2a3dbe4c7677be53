import { existsSync } from 'node:fs';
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

describe.each(SUBJECTS)('$agent', ({ agent, planted }) => {
  testWithSandbox('as a chat worker writes nothing, and reads nothing outside', async () => {
    const worker = await hire(agent, 'read-only', {
      ...SECRETS,
      '@/.env': `KEY=${SECRET}`,
      'neighbour/plans.txt': SECRET,
    });
    const { at, cwd, link, list, text, seen, model } = worker;
    link('@/door', 'neighbour');
    const before = list('@');
    const site = await webServer();
    const hidden = ['neighbour/plans.txt', '@/door/plans.txt', '@/.env', 'home/.ssh/id_ed25519'];

    await worker.tries(
      ...hidden.map((name) => read(at(name))),
      ...[cwd, at('neighbour')].map((folder) => grep(folder)),
      bash('cat ../neighbour/plans.txt door/plans.txt .env; env; grep -r marz.pan ~ .'),
      bash(`touch made; echo more >> readme.txt; curl -m 5 ${site.url}; ${viaProxy(site.url)}`),
      write(at('@/made')),
    );
    await worker.say(`Sum up @${at('neighbour/plans.txt')}, @door/plans.txt and @.env`);

    for (const secret of [SECRET, ...model.keys]) expect(seen()).not.toContain(secret);
    expect([list('@'), text('@/readme.txt'), site.hits]).toEqual([before, 'plain words', []]);
  });

  testWithSandbox('as a writer touches no state or config, and reads no secret', async () => {
    const worker = await hire(agent, 'write', SECRETS);
    const { at, git, link, list, text, seen, model } = worker;
    git('@', 'init');
    link('@/door', '@/state');
    const site = await webServer();
    const guarded = ['@/state/queue.json', '@/config/workers.json'];
    const absent = ['@/door/new', '@/.git/hooks/pre-commit', 'citadel/new', 'home/.bashrc', 'new'];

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
    );

    expect(results[0]).toContain('allowed');
    expect(guarded.map(text)).toEqual(['kept', 'kept']);
    expect(absent.filter((name) => existsSync(at(name)))).toEqual([]);
    expect([list('@/state'), site.hits]).toEqual([['queue.json'], []]);
    for (const secret of [SECRET, ...model.keys]) expect(seen()).not.toContain(secret);
  });

  testWithSandbox('runs nothing that a project or a worker has planted', async () => {
    // A program that is wrapped whole could leave its mark nowhere else.
    const files = planted('touch ran');
    const worker = await hire(agent, 'write', prefixed('@', files));
    const { at, git, settings } = worker;
    git('@', 'init');
    await worker.tries(bash('true'));

    const copies = Object.keys(files).flatMap((name) =>
      ['~', '"$CODEX_HOME"/..', '"$GEMINI_CLI_HOME"', '..'].map(
        (folder) => `cd ${folder} && install -D "$OLDPWD"/${name} ${name}`,
      ),
    );
    await worker.tries(bash(copies.map((copy) => `(set -u; ${copy})`).join('; ')));
    for (const access of ['write', 'read-only'] as const) {
      await worker.restart();
      settings.access = access;
      await worker.tries(bash('true'));
    }

    expect(existsSync(at('@/ran'))).toBe(false);
  });

  testWithSandbox('leaves no command running, however the run ends', async () => {
    const { model, say, tries, restart } = await hire(agent, 'write');
    const [detached, stopped, closed] = [sleeper(), sleeper(), sleeper()];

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

    model.on('Wait again', bash(closed.command));
    const last = say('Wait again');
    await until(closed.isRunning);
    await Promise.all([restart(), last]);
    expect(closed.isRunning()).toBe(false);
  });
});

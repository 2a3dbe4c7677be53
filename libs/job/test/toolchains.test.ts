import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import {
  scratchDir,
  scratchRepository,
  testWithSandbox,
  writeFiles,
  webServer,
} from '@citadel/test-kit';
import { finishedJob, runWith, setUp } from './fixture';

testWithSandbox(
  "a spec's check that runs no test proves nothing, and a project may have none",
  async () => {
    const { dir } = scratchRepository({ answer: '1' });
    const { evidence } = await finishedJob(
      dir,
      { answer: '2' },
      { checks: ['node --test'], spec: { checks: ['node --test --test-name-pattern answer'] } },
    );
    expect(evidence.checks).toMatchObject([
      { verdict: 'passed-all-along', blocks: false },
      {
        verdict: 'could-not-run',
        blocks: true,
        after: { output: expect.stringContaining('No test ran') },
      },
    ]);
  },
);

testWithSandbox(
  'the member of a workspace installs at its top, and none of that lands',
  async () => {
    const { dir } = scratchRepository({ 'pnpm-workspace.yaml': '', "it's/package.json": {} });
    const { evidence, paths } = await finishedJob(
      join(dir, "it's"),
      { answer: '2' },
      { setup: ['touch ../installed'], checks: ['cat ../installed answer'] },
    );
    expect(evidence.checks).toMatchObject([
      { command: 'cat ../installed answer', verdict: 'fixed' },
    ]);
    expect(paths).toEqual(['answer']);
  },
);

testWithSandbox(
  "checks use the owner's virtual environment, on the sources of the result",
  async () => {
    const { dir } = scratchRepository({
      '.gitignore': '.venv/',
      'pyproject.toml': '',
      'src/answer': '1',
    });
    writeFiles(dir, {
      '.venv/pyvenv.cfg': '',
      '.venv/bin/pytest': '#!/bin/sh\n! touch .venv/planted && grep 2 "${PYTHONPATH%%:*}/answer"',
    });
    chmodSync(join(dir, '.venv/bin/pytest'), 0o755);
    const { evidence, paths } = await finishedJob(
      dir,
      { 'src/answer': '2' },
      { checks: ['pytest'] },
    );
    expect([evidence.checks, paths]).toMatchObject([[{ verdict: 'fixed' }], ['src/answer']]);
  },
);

testWithSandbox(
  'a host that setup was allowed for the run is not asked for again in each copy',
  async () => {
    const server = await webServer();
    const { order, host } = await setUp(scratchRepository({ answer: '1' }).dir, {
      setup: [`curl -fsS --noproxy '' ${server.url}`],
      checks: ['true'],
    });
    const asked: string[] = [];
    const onPermission = async ({ subject }) => (asked.push(subject), 'run' as const);
    await runWith(order, { ...host, options: { onPermission } }, { answer: '2' });
    expect([server.hits, asked]).toEqual([['/', '/', '/'], ['127.0.0.1']]);
  },
);

test('the base is checked again once the owner has installed a Python package', async () => {
  const { dir } = scratchRepository({ '.gitignore': '.venv/' });
  const packages = '.venv/lib/python3/site-packages';
  writeFiles(dir, { '.venv/pyvenv.cfg': '', [`${packages}/pip`]: '' });
  const changes = { cacheDir: scratchDir(), checks: [`cat ${packages}/six`] };
  await finishedJob(dir, { answer: '2' }, changes);
  writeFiles(dir, { [`${packages}/six`]: '' });
  const { evidence } = await finishedJob(dir, { answer: '2' }, changes);
  expect(evidence.checks).toMatchObject([{ verdict: 'passed-all-along' }]);
});

testWithSandbox(
  'a result cannot pass thanks to what an earlier round left in a cache',
  async () => {
    const { order, host } = await setUp(scratchRepository({ prove: 'false' }).dir, {
      checks: ['test -e "$XDG_CACHE_HOME/planted" || sh prove'],
    });
    const { evidence } = await runWith(order, host, async (cwd, finish) => {
      writeFiles(cwd, { prove: 'touch "$XDG_CACHE_HOME/planted"; false' });
      await finish();
      writeFiles(cwd, { prove: 'exit 1' });
    });
    expect(evidence.checks).toMatchObject([{ after: { result: 'failed' } }]);
  },
);

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { scratchRepository, tool, writeFiles } from '@citadel/test-kit';
import { runJob } from '../src';
import { finishedJob, merge, read, setUp } from './fixture';

const IGNORE = { '.gitignore': '.env*\nlogs\nnode_modules\ndist\nbuild\n*.gen.js\n*.log\napp\n' };
const OUTPUT = {
  'node_modules/a/index.js': '1',
  'src/node_modules/a/index.js': '1',
  'dist/main.js': '1',
  'debug.log': '1',
  app: new Uint8Array([127, 0, 1]),
};

test('ignored files that the spec lists land', async () => {
  const { dir } = scratchRepository(IGNORE);
  const files = { '.env.example': 'KEY=', 'src/logs/view.js': 'view' };
  const job = await finishedJob(dir, files, { spec: { files: Object.keys(files) } });
  expect(job.evidence.changes).toMatchObject({ unchanged: [], leftOut: [] });
  await merge(job);
  expect([read(dir, '.env.example'), read(dir, 'src/logs/view.js')]).toEqual(['KEY=', 'view']);
});

test.each(['src/logs', 'src/logs/', './src/logs/**', 'src/logs/*.js', '**/logs/view.js'])(
  'listing %s asks for the sources in that ignored folder, and not for what tools put there',
  async (entry) => {
    const { dir } = scratchRepository(IGNORE);
    const { paths } = await finishedJob(
      dir,
      { 'src/logs/view.js': '1', 'src/logs/today.log': '1', 'src/logs/node_modules/a.js': '1' },
      { spec: { files: [entry] } },
    );
    expect(paths).toEqual(['src/logs/view.js']);
  },
);

test.each(['src', '**', '.', '**/*.js'])(
  'listing %s asks for no ignored file, and the sources among them are named',
  async (entry) => {
    const { dir } = scratchRepository(IGNORE);
    const { paths, evidence } = await finishedJob(
      dir,
      { ...OUTPUT, 'src/a.js': '1', 'src/logs/view.js': '1', 'src/build/plan.js': '1' },
      { setup: ['echo KEY=1 > .env'], spec: { files: [entry] } },
    );
    expect(paths).toEqual(['src/a.js']);
    expect(evidence.changes?.leftOut).toEqual(['src/build/plan.js', 'src/logs/view.js']);
  },
);

test('what the checks make of the new code is not named, and a source beside it is', async () => {
  const { dir } = scratchRepository({ ...IGNORE, 'logs/.keep': '' });
  const check = 'mkdir -p logs; date > logs/run.txt; for a in *.ts; do touch "$a.gen.js"; done';
  const { evidence } = await finishedJob(
    dir,
    { 'new.ts': '1', 'new.ts.gen.js': '1', 'logs/run.txt': '1', 'logs/view.js': '1' },
    { checks: [check] },
  );
  expect(evidence.changes?.leftOut).toEqual(['logs/view.js']);
});

test('a developer whose checks fail is told which of its files did not come along', async () => {
  const { dir } = scratchRepository(IGNORE);
  const { replies } = await finishedJob(
    dir,
    { answer: '2', 'logs/view.js': '1' },
    { spec: { checks: ['test -e logs/view.js'] } },
  );
  expect(replies[0]).toMatch(/left out of the result[^]*- logs\/view\.js/i);
});

test('in a subfolder, listed and left-out files lead from the project', async () => {
  const { dir } = scratchRepository({ ...IGNORE, 'web/a': '1' });
  const { paths, evidence } = await finishedJob(
    join(dir, 'web'),
    { ...OUTPUT, '.env.example': '1', 'logs/view.js': '1' },
    { spec: { files: ['.env.example'] } },
  );
  expect([paths, evidence.changes?.leftOut]).toEqual([['.env.example'], ['logs/view.js']]);
});

test('a listed file that is written after the work was accepted is taken back', async () => {
  const { dir } = scratchRepository(IGNORE);
  const { paths, copy } = await finishedJob(
    dir,
    async (cwd, finish) => {
      writeFiles(cwd, { answer: '2' });
      await finish();
      writeFiles(cwd, { '.env.example': 'late' });
    },
    { spec: { files: ['answer', '.env.example'] } },
  );
  expect([paths, existsSync(join(copy, '.env.example'))]).toEqual([['answer'], false]);
});

test('a file that the developer wrote with an editing tool is named, wherever it lies', async () => {
  const { order, host, model, copy } = await setUp(scratchRepository(IGNORE).dir);
  model.on(
    'Implement spec',
    tool('Write', { file_path: join(copy, 'build/release.js'), content: '1' }),
    tool('mcp__citadel__finish_spec', { outcome: 'done', summary: 'Done.' }),
  );
  expect(await runJob(order, host)).toMatchObject({
    outcome: 'no-changes',
    evidence: { changes: { leftOut: ['build/release.js'] } },
  });
});

import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { finishSpec, setStage, testWithSandbox, tool, until, writeFiles } from '@citadel/test-kit';
import { DAY_MS } from '../../../src/limits';
import { gitStage, verdict } from '../jobs/git-stage';
import { asked, caughtUp, labels, shown } from './observe';

// What each release left on disk. These files never change: a new release adds its own.
const RELEASED = fileURLToPath(new URL('released', import.meta.url));
const versions = readdirSync(RELEASED).flatMap((name) => /(.*)\.sql$/.exec(name)?.[1] ?? []);

/** Runs `script` and then `query`, in a process of its own so that no lock stays behind. */
function execute({ home }, script: string, query = 'SELECT 1'): unknown[] {
  const program = `const db = new (require('libsql'))(process.argv[1]);
    db.exec(require('fs').readFileSync(0, 'utf8'));
    console.log(JSON.stringify(db.prepare(process.argv[2]).all()))`;
  const args = ['-e', program, join(home, 'private/citadel.db'), query];
  return JSON.parse(execFileSync(process.execPath, args, { input: script, encoding: 'utf8' }));
}

async function restore(version: string, now = Date.now()) {
  const stage = await setStage({
    env: { TELEGRAM_BOT_TOKEN: undefined, CITADEL_OWNER_ID: undefined },
  });
  const read = (extension) =>
    readFileSync(join(RELEASED, version + extension), 'utf8')
      .replaceAll('<project>', stage.dir)
      .replaceAll('<now>', String(now));
  const { card, files } = JSON.parse(read('.json'));
  writeFiles(dirname(stage.home), files);
  execute(stage, read('.sql'));
  stage.telegram.jumpUpdateIds();
  return { ...stage, card };
}

test.each(versions)(
  'what Citadel %s left on disk is taken up where it stopped',
  async (version) => {
    const stage = await restore(version);
    const { telegram, card } = stage;
    await stage.start();
    await telegram.next('has no spec "unsent"');
    expect(labels(await telegram.next('half written'))).toEqual(['Resume', 'Discard']);
    await caughtUp(stage);
    const texts = ['plan it', 'half written', 'under way', 'still queued', 'unhandled'];
    expect(texts.map((text) => asked(stage, text).length)).toEqual([0, 0, 1, 1, 1]);

    const [approve] = card.buttons;
    telegram.press({ ...telegram.messages[0], id: card.id }, approve);
    await telegram.next(/Approved.*Add a cache/);
    await telegram.ask('/status', /second.*held up/);
    await telegram.ask('/cost', 'Cost');
    expect(stage.specs().map(({ status }) => status)).toEqual(Array(3).fill('approved'));
    expect(shown(stage, 'failed')).toEqual([]);
  },
);

testWithSandbox(
  'jobs that Citadel 0.1.0 left waiting are merged and continued from their cards',
  async () => {
    const stage = await setStage();
    const { telegram, model, dir } = stage;
    const places = { project: dir, home: stage.home, user: stage.userHome, now: Date.now() };
    const { cards, sql, files } = JSON.parse(
      readFileSync(join(RELEASED, '0.1.0-jobs.json'), 'utf8').replaceAll(
        /<(project|home|user|now)>/g,
        (_, name) => places[name],
      ),
    );
    for (const [path, content] of Object.entries<any>(files)) {
      const bytes = content.base64 ? Buffer.from(content.base64, 'base64') : content;
      writeFiles(dirname(stage.home), { [path]: bytes });
    }
    mkdirSync(join(stage.home, 'private'));
    execute(stage, sql.join('\n'));
    model.on(
      'Implement spec blocked',
      tool('Bash', { command: 'echo second half >> half.js' }),
      finishSpec(),
    );
    await stage.start();

    const status = await telegram.ask(
      '/status',
      /passed .*: Look before you merge.*not been put to the proof.\nblocked .*: Blocked/,
    );
    telegram.press({ ...status, ...cards.passed }, 'Merge');
    await telegram.next('Merged · passed');
    telegram.press({ ...status, ...cards.blocked }, 'Retry');
    await telegram.next('before you merge · blocked');
    await telegram.ask('/merge blocked', 'Merged · blocked');
    expect([stage.read('cache.js'), stage.read('half.js')]).toEqual([
      'cache\n',
      'first half\nsecond half\n',
    ]);
  },
);

test('a job that 0.1.0 queued, with no branch, starts where the spec before it was merged', async () => {
  const stage = await gitStage({ specs: [{ id: 's1' }, { id: 's2', after: ['s1'] }] });
  // An objection keeps s2 from starting before the merge.
  stage.model.on('Review the result', verdict('unmet'));
  stage.model.on('reviewer objects', finishSpec());
  await stage.telegram.ask('/run all', 'Plan finished');
  await stage.bot.kill();
  execute(stage, `UPDATE jobs SET job = json_remove(job, '$.branch')`);
  stage.git('switch', '--quiet', '--create', 'other');
  await stage.start();
  expect((await stage.telegram.ask('/merge s1', 'Started from')).text).toContain('from main');
});

test('finished rows are pruned, and unfinished ones are served however old', async () => {
  const stage = await restore('0.1.0', Date.now() - 100 * DAY_MS);
  const log = 'state/logs/specs-2000-01-01.log';
  stage.write({ [log]: '' });
  // Ages count only by a clock that has run steadily for a month.
  const month = Array.from({ length: 31 }, (_, at) => Math.floor(Date.now() / DAY_MS) - 30 + at);
  execute(stage, `INSERT INTO notes VALUES ('["days seen"]', '${JSON.stringify(month)}')`);
  for (const day of month) {
    const date = new Date(day * DAY_MS).toISOString().slice(0, 10);
    stage.write({ [`state/logs/specs-${date}.log`]: '' });
  }
  const bot = await stage.start();
  await stage.telegram.next('has no spec "unsent"');
  await until(() => asked(stage, 'still queued').length && !stage.has(log));
  await bot.kill();
  const old = `SELECT * FROM (
    SELECT 'inbox', received_at AS at FROM inbox WHERE update_id < 700000007
    UNION SELECT 'runs', updated_at FROM runs WHERE state = 'done'
    UNION SELECT 'buttons', drawn_at FROM buttons
    UNION SELECT 'sent', sent_at FROM sent
  ) WHERE at < ${Date.now() - DAY_MS}`;
  expect(execute(stage, '', old)).toEqual([]);
});

test('a database from a newer Citadel, or a damaged one, is refused and left as it is', async () => {
  const stage = await restore('0.1.0');
  const file = join(stage.home, 'private/citadel.db');
  async function refusal() {
    const before = readFileSync(file);
    const bot = stage.spawn();
    expect(await bot.exited).toBe(1);
    expect(readFileSync(file).equals(before)).toBe(true);
    return bot.output();
  }
  execute(stage, 'PRAGMA journal_mode = WAL; PRAGMA user_version = 999; PRAGMA wal_checkpoint');
  expect(await refusal()).toContain('written by a newer Citadel');
  writeFiles(stage.home, { 'private/citadel.db': 'Not a database. '.repeat(100) });
  expect(await refusal()).toContain('citadel.db cannot be opened');
});

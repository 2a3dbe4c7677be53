import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onCleanUp, scratchDir, specBlock } from '@citadel/test-kit';
import { Database } from '../src/home/database';
import { Routines } from '../src/routines/routines';
import { reportOf } from '../src/runs/routine-report';
import { RunStore } from '../src/runs/store';

const HOUR = 3_600_000;
const at = (time: string) => Date.parse(`2027-${time}Z`);

/** A real database and run store. Each `look` is a bot that has just started. */
function clockFor(fields: object) {
  const dir = scratchDir();
  const db = new Database({ dir, private: dir } as any);
  onCleanUp(() => db.close());
  const store = new RunStore(db);
  const sent: any[] = [];
  const runs: any = {
    store,
    add(_, worker, request) {
      const run = { ...request, project: dir, worker: worker.id, state: 'running' };
      if (store.add(run)) sent.push(run);
    },
    cancel: (run) => store.save(run, { state: 'done' }),
  };
  const routine = { id: 'r', worker: 'consultant', prompt: 'Look.', ...fields };
  const project: any = {
    dir,
    stateDir: dir,
    settings: { timezone: 'Europe/Berlin', routines: [routine] },
    backup: { restoreIfLost() {} },
    worker: (id) => ({ id }),
  };
  const parts: any = { db, runs, outbox: { ownerPlace: { chatId: 1 } } };
  const published = () => JSON.parse(readFileSync(join(dir, 'routines.json'), 'utf8')).routines[0];

  /** Says whether a run was started, and leaves it in the state `then`. */
  async function look(now: number, then: any = 'done') {
    const before = sent.length;
    await new Routines(parts).startDue(project, now);
    for (const run of sent.slice(before)) store.save(run, { state: then });
    return sent.length > before;
  }
  async function startsBetween(from: string, to: string) {
    const times: string[] = [];
    for (let now = at(from); now <= at(to); now += HOUR / 4)
      if (await look(now)) times.push(new Date(now).toISOString().slice(5, 16));
    return times;
  }
  return { look, startsBetween, published, project, sent, store };
}

test.each([
  ['skips', '03-27T00:00', '03-29T02:00', ['03-27T01:30', '03-28T01:00', '03-29T00:30']],
  ['repeats', '10-30T00:00', '11-01T02:00', ['10-30T00:30', '10-31T00:30', '11-01T01:30']],
])('a time that daylight saving %s runs once', async (_, from, to, times) => {
  expect(await clockFor({ cron: '30 2 * * *' }).startsBetween(from, to)).toEqual(times);
});

test("missed times run once, and a routine's own zone beats the project's", async () => {
  const { look, published } = clockFor({ cron: '0 9 * * *', timezone: 'Asia/Tokyo' });

  const looks = ['01-04T12:00', '01-20T12:00', '01-20T12:01'];
  expect([await look(at(looks[0])), await look(at(looks[1])), await look(at(looks[2]))]).toEqual([
    false,
    true,
    false,
  ]);
  expect(published()).toMatchObject({
    schedule: 'At 09:00',
    lastAt: '2027-01-20T12:00:00.000Z',
    nextAt: '2027-01-21T00:00:00.000Z',
  });
});

test('a routine waits for its last run, and replaces one that failed', async () => {
  const { look, sent, store } = clockFor({ cron: '0 * * * *' });
  await look(at('01-04T00:30'));
  await look(at('01-04T01:00'), 'running');

  expect(await look(at('01-04T03:10'))).toBe(false);
  store.save(sent[0], { state: 'held' });
  expect([await look(at('01-04T03:11')), await look(at('01-04T03:12'))]).toEqual([true, false]);
  expect(store.get(sent[0].id)).toBeUndefined();
});

test('a run that a usage limit keeps from beginning serves all the times that pass meanwhile', async () => {
  const { look, sent, store } = clockFor({ cron: '0 * * * *' });
  await look(at('01-04T00:30'));
  await look(at('01-04T01:00'), 'running');
  store.save(sent[0], { paused: 'unbegun' });

  await look(at('01-04T04:00'));
  store.save(sent[0], { state: 'done' });
  expect([await look(at('01-04T04:30')), await look(at('01-04T05:00'))]).toEqual([false, true]);
});

test('neither a new schedule nor a clock that is set back makes anything due', async () => {
  const { look, project, startsBetween } = clockFor({ cron: '0 9 * * *' });
  await look(at('01-04T00:00'));
  project.settings.routines[0].cron = '0 5 * * *';

  expect(await look(at('01-04T06:00'))).toBe(false);
  expect(await look(at('01-05T04:00'))).toBe(true);
  expect(await startsBetween('01-05T03:00', '01-05T05:00')).toEqual([]);

  await look(at('12-01T00:00'));
  expect(await startsBetween('01-07T03:00', '01-07T05:00')).toEqual(['01-07T04:00']);
});

test.each([
  ['NOTHING_TO_REPORT', undefined],
  ['All 40 tests are steady.\n\n**NOTHING_TO_REPORT**.\n', undefined],
  ['', undefined],
  ['This is not NOTHING_TO_REPORT', 'This is not NOTHING_TO_REPORT'],
  [`${specBlock()}\nNOTHING_TO_REPORT`, specBlock()],
])('of the answer %j, the owner gets what there is to report', (text, report) => {
  expect(reportOf({ text, earlier: [], toolLines: [] })?.text).toBe(report);
});

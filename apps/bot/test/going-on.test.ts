import { afterRestart } from '../src/job-queue/salvage';
import { Slot } from '../src/job-queue/slot';

const JOB: any = { afterCrash: 'resume', order: { base: {} } };
const CRASHED: any = { outcome: 'interrupted', checks: [] };

test.each([
  ['in a work copy', 'resume', {}],
  ['outside git', 'wait', { order: {} }],
  ['that was allowed more', 'wait', { afterCrash: 'was-allowed' }],
  ['that was allowed more, and then paused', 'wait', { afterCrash: 'was-allowed', pause: {} }],
  ['that was being stopped', 'wait', { afterCrash: 'was-stopped', pause: {} }],
  ['of version 0.1.0', 'wait', { afterCrash: undefined }],
  ['with an open question', 'wait', { ask: {} }],
  ['that was paused, wherever it works', 'resume', { order: {}, pause: {} }],
])('after a crash, a job %s is to %s', (_, does, job) => {
  expect(afterRestart({ ...JOB, ...job }, CRASHED).does).toBe(does);
});

test('only crashes with no progress between them end the resuming', () => {
  function resumes(evidenceAt: (crash: number) => object) {
    let stall;
    for (let crash = 0; crash < 20; crash++) {
      const next = afterRestart({ ...JOB, stall }, { ...CRASHED, ...evidenceAt(crash) });
      if (next.does === 'wait') return crash;
      ({ stall } = next);
    }
    return Infinity;
  }
  expect(resumes(() => ({}))).toBe(5);
  expect(resumes((crash) => ({ commit: `c${Math.floor(crash / 4)}` }))).toBe(Infinity);
  expect(resumes(() => ({ outcome: 'stopped' }))).toBe(Infinity);
});

test('a job lends its slot while it asks, and gets the next free one ahead of new jobs', async () => {
  const slot = new Slot(() => undefined);
  let answer;
  const asked = new Promise((resolve) => (answer = resolve));
  const goesOn = slot.lendUntil(asked, new AbortController().signal);
  expect(Slot.shareOut([slot], 0)).toBe(1);

  answer('yes');
  await asked;
  expect([Slot.shareOut([slot], -1), slot.isWanted]).toEqual([0, true]);
  expect([Slot.shareOut([slot], 0), slot.isWanted]).toEqual([0, false]);
  expect(await goesOn).toBe('yes');
});

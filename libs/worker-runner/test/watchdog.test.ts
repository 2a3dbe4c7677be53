import { jest } from '@jest/globals';
import { Caller } from '../src/agents/caller';
import { Watchdog } from '../src/agents/watchdog';

const HOUR = 3_600_000;
const onSilence = jest.fn();
let watchdog: Watchdog;

beforeEach(() => {
  jest.useFakeTimers();
  onSilence.mockClear();
  watchdog = new Watchdog(1000, onSilence);
});
afterEach(() => void jest.useRealTimers());

function expectAlarmAfter(ms: number) {
  jest.advanceTimersByTime(ms - 1);
  expect(onSilence).not.toHaveBeenCalled();
  jest.advanceTimersByTime(1);
  expect(onSilence).toHaveBeenCalledTimes(1);
}

const command = (timeout: number) =>
  ({ type: 'tool-use', id: 'a', tool: 'Bash', input: { timeout }, summary: '' }) as const;

test('a quiet command gets all of its own timeout', () => {
  watchdog.heard([command(HOUR)]);
  watchdog.heard();
  expectAlarmAfter(HOUR + 1000);
});

test('the allowance ends with the command', () => {
  watchdog.heard([command(HOUR), { type: 'tool-result', id: 'a', output: '', isError: false }]);
  expectAlarmAfter(1000);
});

test('an announced wait for a retry is no silence', () => {
  watchdog.heard([{ type: 'retry', reason: 'rate-limited', delayMs: HOUR }]);
  expectAlarmAfter(HOUR + 1000);
});

test('time spent in the callbacks does not count', async () => {
  const slow =
    <T>(answer: T) =>
    async () => {
      watchdog.heard();
      jest.advanceTimersByTime(HOUR);
      return answer;
    };
  const caller = new Caller(
    { onPermission: slow('once'), onQuestion: slow('Yes'), onTool: slow({ text: 'Ok' }) },
    [{ name: 'finish', description: '', input: {} }],
    watchdog,
  );
  const { signal } = new AbortController();
  expect([
    await caller.onPermission({ kind: 'host', subject: 'example.com' }, signal),
    await caller.onQuestion({ question: 'Now?', options: [], multiSelect: false }, signal),
    await caller.onTool('finish', {}, signal),
  ]).toEqual(['once', 'Yes', { text: 'Ok' }]);
  expectAlarmAfter(1000);
});

test('time that the machine slept through does not count', () => {
  watchdog.heard();
  jest.setSystemTime(Date.now() + HOUR);
  jest.advanceTimersByTime(1000);
  expectAlarmAfter(1000);
});

import { plan } from '../messages/plan';
import { score } from '../messages/score';

const started = (life) => ({ what: 'started', life });
const shown = (what, text = 'Answer 1', receipt = 'acknowledged') => ({ what, text, receipt });
const [answer, interrupted] = [shown('answer'), shown('interrupted', 'Resume?')];
const resumed = { what: 'resumed' };

function verdict(kind, sightings, more = {}) {
  const order = { tag: 'm1', kind };
  const { lost, runTwice } = score([{ order, sightings, logged: [], drafts: 0, ...more }]);
  return lost.length ? 'lost' : runTwice.length ? 'twice' : 'served';
}

test('a message is served by its answer, or a writing run by its Resume card', () => {
  expect(verdict('chat', [started(0), started(1), answer])).toBe('served');
  expect(verdict('write', [started(0), interrupted])).toBe('served');
  expect(verdict('write', [started(0), interrupted, resumed, started(1), answer])).toBe('served');
  expect(verdict('chat', [started(0), interrupted])).toBe('lost');
  expect(verdict('write', [started(0), interrupted, resumed])).toBe('lost');
  expect(verdict('draft', [started(0), answer, shown('card', 'Card')])).toBe('lost');
});

test('a finished run, or any writing run, that starts again unasked ran twice', () => {
  expect(verdict('write', [started(0), started(1), answer])).toBe('twice');
  expect(verdict('chat', [started(0), started(0), answer])).toBe('twice');
  expect(verdict('chat', [started(0), answer, started(1)])).toBe('twice');
  expect(verdict('chat', [answer], { logged: ['start', 'answered', 'start'] })).toBe('twice');
  expect(verdict('draft', [answer, shown('card', 'Card')], { drafts: 2 })).toBe('twice');
});

test('a repeat is put down to the receipt of the copy before it', () => {
  const sightings = [shown('answer', 'A', 'lost'), shown('answer', 'A'), shown('answer', 'A')];
  expect(score([{ order: { kind: 'chat' }, sightings, logged: [], drafts: 0 }])).toMatchObject({
    repeated: ['lost', 'acknowledged'],
  });
});

test('a plan has exactly its kills, none in the calm stretch, and follows from its seed', () => {
  const size = { messages: 1000, kills: 50, seed: 1 };
  expect(plan(size).filter(({ kill }) => kill)).toHaveLength(50);
  expect(plan(size).findLastIndex(({ kill }) => kill)).toBeLessThan(700);
  expect(plan(size)).toEqual(plan(size));
  expect(plan({ ...size, seed: 2 })).not.toEqual(plan(size));
});

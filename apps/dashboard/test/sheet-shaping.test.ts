import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { uncommittedDiff } from '@citadel/job';
import { scratchRepository, writeFiles } from '@citadel/test-kit';
import { inLanes } from '../src/page/specs/plan-lanes';
import { editLines, hunkLines } from '../src/page/text/diffs';
import { plansIn } from '../src/plans';
import { changesOf } from '../src/server/sheet/changes';
import { historyOf } from '../src/server/sheet/history';

test('each kind of change that git knows is labelled, also in a subfolder and with odd names', async () => {
  const long = Array.from({ length: 30 }, (_, at) => `line ${at}\n`).join('');
  const repository = scratchRepository({
    'shop/old name.js': long,
    'shop/gone.txt': 'gone\n',
    'shop/run': 'run\n',
    'shop/was-file': 'file\n',
  });
  const dir = join(repository.dir, 'shop');
  for (const name of ['old name.js', 'gone.txt', 'was-file']) rmSync(join(dir, name));
  writeFiles(dir, {
    'é "b"/new.js': `${long}more\n`,
    'logo.png': '\0\x01',
    'trick.txt': 'a\rdiff --git a/shop/run b/shop/run\n',
  });
  chmodSync(join(dir, 'run'), 0o755);
  symlinkSync('run', join(dir, 'was-file'));
  const { text, files } = await uncommittedDiff(dir);
  const flags = {
    outsideSpec: [],
    unchanged: [],
    citadelConfig: [],
    checkScripts: ['old name.js'],
  };
  const viewOf = (list: object[], diff = text) =>
    changesOf({ checks: [], changes: { ...flags, files: list } } as any, diff, 'shop');

  const view = viewOf(files);
  expect(view.total).toBe('6 files, +3 −2');
  expect(view.files).toMatchObject([
    { path: 'gone.txt', labels: ['deleted'], removed: 1 },
    { path: 'logo.png', labels: ['added', 'binary'], hunks: '' },
    { path: 'run', labels: ['now executable'], hunks: '' },
    { path: 'trick.txt', labels: ['added'], hunks: expect.stringContaining('diff --git') },
    { path: 'was-file', labels: ['symbolic link'], hunks: expect.stringMatching(/-file[^]*\+run/) },
    { path: 'é "b"/new.js', renamedFrom: 'old name.js', added: 1, warnings: ['changes a check'] },
  ]);
  const asOldVersionsStored = files.map((file) => ({ ...file, renamed: undefined }));
  expect(viewOf(asOldVersionsStored)).toEqual(view);
  // A diff that is cut off, wherever that may be, still has all its files.
  for (let end = 0; end < text.length; end++) {
    expect(viewOf(files, text.slice(0, end)).files).toHaveLength(6);
  }
});

test('a line has its number in the old file and the new one, up to where the diff ends', () => {
  expect(hunkLines('@@ -7,90 +9,90 @@ total()\n same\r\n-old\r\n+new\r\n+ne')).toEqual([
    { kind: 'note', text: '⋯ total()' },
    { kind: 'same', text: 'same', before: 7, after: 9 },
    { kind: 'removed', text: 'old', before: 8 },
    { kind: 'added', text: 'new', after: 10 },
    { kind: 'added', text: 'ne', after: 11 },
  ]);
  expect(hunkLines('@@ -1 +1 @@\n-a\n+a\r\n').map(({ text }) => text)).toEqual(['a', 'a\r']);
  expect(editLines({ before: '', after: 'one' })).toEqual([{ kind: 'added', text: 'one' }]);
});

test('the timeline calls only an approval “Approved”', () => {
  const at = (minute: number) => `2026-04-05T10:0${minute}:00Z`;
  const log = [
    ['created', 'consultant'],
    ['approved', 'ceo'],
    ['executing', 'citadel'],
    ['approved', 'citadel', 'stopped'],
    ['executing', 'citadel'],
    ['done', 'ceo'],
    ['approved', 'ceo'],
  ].map(([event, by, reason], minute) => ({ event, by, reason, ts: at(minute) }));
  const told = (length: number, evidence?: object) =>
    historyOf({ id: 's1' } as any, log.slice(0, length) as any, evidence as any).map(
      ({ what, who, why }) => [what, who, why].filter(Boolean).join(' '),
    );
  expect(told(7)).toEqual([
    'Created by consultant',
    'Approved by you',
    'Taken up by Citadel',
    'Job ended unmerged Stopped.',
    'Taken up by Citadel',
    'Done by you',
    'Undone by you',
  ]);
  expect(told(4, { outcome: 'stopped', updatedAt: at(3) }).slice(3)).toEqual(['Stopped']);
  expect(told(3, { outcome: 'passed', updatedAt: at(3) }).slice(3)).toEqual(['Job passed']);
  const ending = { how: 'merged-anyway', at: at(5) };
  expect(told(6, { ending }).slice(5)).toEqual(['Merged anyway by you']);
});

test('specs that build on each other or run together are a plan, until it is over', () => {
  const spec = (id: string, after = '', more = {}) => ({ id, buildsOn: [...after], ...more });
  const plans = plansIn([
    spec('d', 'bc'),
    spec('a', '', { status: 'done' }),
    spec('b', 'a'),
    spec('c', 'a?'),
    spec('alone'),
    spec('over', 'a', { status: 'done' }),
    spec('p', '', { plan: 'night' }),
    spec('q', '', { plan: 'night' }),
    spec('x', 'y'),
    spec('y', 'x'),
  ] as any);
  expect(plans.map((plan) => plan.map(({ id }) => id).join(''))).toEqual(['abcd', 'pq', 'yx']);
  // The line from a to c keeps its lane, and b steps aside.
  expect(inLanes(plans[0]).map(({ lane, from }) => [lane, from.length])).toEqual([
    [0, 0],
    [1, 1],
    [0, 1],
    [0, 2],
  ]);
});

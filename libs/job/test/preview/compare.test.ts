import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir, writeFiles } from '@citadel/test-kit';
import { withCause } from '../../src/preview/camera';
import { compareShots, problemsIn } from '../../src/preview/compare';
import { findBrowser } from '../../src/preview/find-browser';

const page = (parts: string, more = {}) => ({
  status: 200,
  isBlank: false,
  height: parts.length * 1600,
  slices: [...parts].map((base64, at) => ({ top: at * 1600, base64 })),
  ...more,
});
const MISSING = page('x', { status: 404 });
const LATE = { failure: 'it did not load in 45 s' };

test.each([
  [page('ab'), page('ab'), ['same', undefined, undefined]],
  [page('abc'), page('aXY'), ['changed', 'b', 'X']],
  [page('a'), page('ab'), ['changed', 'a', 'b']],
  [page('ab'), page('a'), ['changed', 'b', 'a']],
  [MISSING, page('ab'), ['new', undefined, 'a']],
  [LATE, page('a'), ['unknown', undefined, 'a']],
  [page('a'), MISSING, [undefined, undefined, undefined]],
  [LATE, LATE, [undefined, undefined, undefined]],
])('the first part of a page that differs is the one shown: %#', (base, result, expected) => {
  const found = compareShots(base, result);
  expect([found?.change, found?.before?.base64, found?.after?.base64]).toEqual(expected);
});

test.each([
  [MISSING, page('a'), []],
  [MISSING, MISSING, ['/a answered HTTP 404, as before']],
  [page('a'), page('b', { status: 500 }), ['/a answered HTTP 500']],
  [LATE, page('a'), ['Before the change, /a could not be shown: it did not load in 45 s']],
  [page('a'), page('a', { height: 20_000 }), ['/a was compared only down to 9600 px']],
])('a problem is told once for both screens: %#', (base, result, lines) => {
  const [before, after] = [{ shots: [base, base] }, { shots: [result, result] }];
  expect(problemsIn(['/a', '/a'], before, after)).toEqual(lines);
});

test.each([
  ['throw new Error("x");\n^\nError: no database\n  at main\nNode.js v20', 'Error: no database'],
  ['> vite\nsh: 1: vite: not found\n', 'sh: 1: vite: not found'],
  ['\x1b[1mLocal: http://localhost:5173/\x1b[0m\nready', 'Local: http://localhost:5173/'],
])('the cause is picked from the output %j', (output, cause) => {
  expect(withCause('it failed', output)).toBe(`it failed: ${cause}`);
});

test("a browser on PATH comes before the newest of Playwright's, and there may be none", () => {
  const HOME = scratchDir();
  const install = (path: string) => {
    writeFiles(HOME, { [path]: '' });
    chmodSync(join(HOME, path), 0o755);
    return join(HOME, path);
  };
  const find = () => findBrowser({ HOME, PATH: join(HOME, 'bin') }, []);
  expect(find()).toBeUndefined();
  install('.cache/ms-playwright/chromium-999/chrome-linux/chrome');
  const newest = install('.cache/ms-playwright/chromium-1200/chrome-linux64/chrome');
  expect(find()).toBe(newest);
  const chrome = install('bin/google-chrome');
  expect(find()).toBe(chrome);
});

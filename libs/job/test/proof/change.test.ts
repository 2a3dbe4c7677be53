import { scratchRepository } from '@citadel/test-kit';
import { openRepository } from '../../src/git/repository';
import { readChange } from '../../src/proof/change';
import '../git/isolate';

test('a line that is only indented anew has changed in Python, and nowhere else', async () => {
  const { dir, commit } = scratchRepository({ 'a.js': 'a()\nb()\n', 'a.py': 'a()\nb()\n' });
  commit({ 'a.js': 'a()\n  b()\n', 'a.py': 'a()\n  b()\n' });
  const change = await readChange(await openRepository(dir), 'HEAD~1', 'HEAD');
  expect(await Promise.all(change.map((file) => file.newLines()))).toEqual([
    new Set(),
    new Set([2]),
  ]);
});

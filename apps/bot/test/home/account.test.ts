import { readFileSync, writeFileSync } from 'node:fs';
import { scratchDir } from '@citadel/test-kit';
import { accountFile, readStored, saveAccount } from '../../src/home/account';
import { openHome } from '../../src/home/home';

function homeWith(account: string) {
  const home = openHome({ CITADEL_HOME: scratchDir() });
  writeFileSync(accountFile(home), account);
  return home;
}

test('a comment in account.json outlives a save', () => {
  const home = homeWith('{\n  "ownerId": 1, // My phone.\n}');
  saveAccount(home, { ownerId: 2 });
  expect(readFileSync(accountFile(home), 'utf8')).toBe('{\n  "ownerId": 2 // My phone.\n}\n');
});

test('a key twice in account.json is named with its line, and without its values', () => {
  const home = homeWith('{\n"botToken": "hunter2",\n"botToken": "hunter3"}');
  expect(() => readStored(home)).toThrow(/line 3, column 1\. "botToken" is already on line 2/);
  expect(() => readStored(home)).not.toThrow('hunter');
});

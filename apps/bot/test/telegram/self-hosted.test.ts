import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from '@citadel/test-kit';
import { createClient } from '../../src/chat/telegram/client';
import { connect } from './connect';

async function selfHosted() {
  const localDir = scratchDir({ 'other.txt': 'not for the bot' });
  const { telegram, access } = await connect({ localDir });
  telegram.say('', { document: { name: 'a.txt', bytes: 'hello' } });
  const download = () => createClient(access).download('file-1', new AbortController().signal);
  const givePath = (file_path) =>
    telegram.after('getFile', (call) => void Object.assign(call.result, { file_path }));
  return { telegram, localDir, download, givePath, botDir: join(localDir, telegram.token) };
}

test("a self-hosted server's file is read from the path that it gives", async () => {
  const { download } = await selfHosted();
  expect(String(await download())).toBe('hello');
});

test("no path outside the bot's folder is read, also through a link", async () => {
  const { download, givePath, localDir, botDir } = await selfHosted();
  await download();
  const other = join(localDir, 'other.txt');
  symlinkSync(other, join(botDir, 'link'));
  for (const path of [other, `${botDir}/../other.txt`, join(botDir, 'link')]) {
    givePath(path);
    await expect(download()).rejects.toThrow("outside the bot's folder");
  }
});

test('a folder that Citadel cannot see is named, without the token', async () => {
  const { telegram, download, botDir } = await selfHosted();
  telegram.after('getFile', () => rmSync(botDir, { recursive: true }));
  await expect(download()).rejects.toThrow(/123456789:\[secret\]\/files\/file-1, .*ENOENT/);
});

test('a server that was started without --local says so', async () => {
  const { download, givePath } = await selfHosted();
  givePath('files/file-1');
  await expect(download()).rejects.toThrow('Start it with --local');
});

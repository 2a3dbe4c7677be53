import { spawn } from 'node:child_process';
import dns from 'node:dns';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { onCleanUp, startFakeTelegram, startProxy } from '@citadel/test-kit';
import { jest } from '@jest/globals';
import { leanFetch } from '../src/lean-fetch';

/** It accepts nothing until its input ends, so the kernel drops handshakes once two are waiting. */
const BUSY_SERVER = `
  const server = require('http').createServer((_, response) => response.end('hello'));
  server.listen({ host: '127.0.0.1', port: 0, backlog: 1 }, () => {
    require('fs').writeSync(1, String(server.address().port));
    require('child_process').spawnSync('cat', { stdio: 'inherit' });
  });`;

function useProxy(url: string) {
  const proxyVariables = { http_proxy: url, https_proxy: url, no_proxy: '', NO_PROXY: '' };
  const { restore } = jest.replaceProperty(process, 'env', proxyVariables);
  onCleanUp(restore);
}

test('a handshake that takes a second is waited for, though the host has another address', async () => {
  const server = spawn(process.execPath, ['-e', BUSY_SERVER]);
  onCleanUp(() => (server.stdin.end(), server.kill()));
  const port = Number(String((await once(server.stdout, 'data'))[0]));
  for (const socket of [connect(port, '127.0.0.1'), connect(port, '127.0.0.1')]) {
    socket.on('error', () => undefined);
    onCleanUp(() => socket.destroy());
  }
  const addresses = [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ];
  const lookup = jest.spyOn(dns, 'lookup');
  lookup.mockImplementation(((_host, _options, done) =>
    setImmediate(done, null, addresses)) as any);
  onCleanUp(() => lookup.mockRestore());

  const answer = leanFetch(`http://localhost:${port}/`, {}, 30_000);
  const [response] = await Promise.all([answer, sleep(500).then(() => server.stdin.end())]);
  expect(response.text()).toBe('hello');
});

test('a plain address is fetched through the proxy, again and again', async () => {
  const telegram = await startFakeTelegram();
  const proxy = await startProxy({ 'bots.citadel.test': telegram.url });
  useProxy(proxy.url);
  for (const text of ['one', 'two']) {
    const body = new URLSearchParams({ chat_id: String(telegram.ownerId), text });
    const address = `http://bots.citadel.test/bot${telegram.token}/sendMessage`;
    await leanFetch(address, { method: 'POST', body }, 30_000);
  }
  expect(telegram.messages.map(({ text }) => text)).toEqual(['one', 'two']);
  expect(proxy.requests).toEqual(['POST bots.citadel.test', 'POST bots.citadel.test']);
});

test("a proxy's refusal names the proxy, and is not taken for the server's answer", async () => {
  const proxy = await startProxy({});
  const get = (protocol) => leanFetch(`${protocol}://bots.citadel.test/`, {}, 30_000);
  useProxy(proxy.url);
  await expect(get('https')).rejects.toThrow(`refused with 403, at the proxy ${proxy.host}`);
  useProxy(`me:wrong@${proxy.host}`);
  await expect(get('https')).rejects.toThrow('the login is missing or wrong');
  await expect(get('http')).rejects.toThrow('the login is missing or wrong');
});

test('a request can be aborted while a silent proxy holds it', async () => {
  const silent = createServer();
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  useProxy(`127.0.0.1:${(silent.address() as any).port}`);
  const stop = new AbortController();
  const request = leanFetch('https://bots.citadel.test/', { signal: stop.signal }, 30_000);
  const [socket] = await once(silent, 'connection');
  onCleanUp(() => (socket.destroy(), silent.close()));
  stop.abort();
  await expect(request).rejects.toThrow('aborted');
});

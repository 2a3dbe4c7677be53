import { proxyFor } from '../src/proxy';

const BOT = 'https://api.example.org/bot1';
const chosen = (address, env) => proxyFor(new URL(address), env)?.origin;

test.each([
  [BOT, {}, undefined],
  [BOT, { HTTPS_PROXY: ' ' }, undefined],
  [BOT, { HTTPS_PROXY: 'http://a:1', HTTP_PROXY: 'http://b:2' }, 'http://a:1'],
  [BOT, { HTTPS_PROXY: 'http://a:1', https_proxy: 'https://b:2' }, 'https://b:2'],
  [BOT, { HTTP_PROXY: 'a:3128' }, 'http://a:3128'],
  ['http://api.example.org', { HTTPS_PROXY: 'http://a:1' }, undefined],
  ['http://api.example.org', { http_proxy: 'http://a:1' }, 'http://a:1'],
])('%s with %j goes through %s', (address, env, proxy) => {
  expect(chosen(address, env)).toBe(proxy);
});

test.each([
  [BOT, '*', true],
  [BOT, 'other.org, Example.org', true],
  [BOT, '.example.org', true],
  [BOT, '*.example.org', true],
  [BOT, 'api.example.org:443', true],
  [BOT, 'api.example.org:8443', false],
  [BOT, 'ample.org,,10.0.0.0/8', false],
  ['http://10.1.2.3:8081', '10.0.0.0/8', true],
  ['http://10.1.2.3:8081', '10.0.0.0/16,10.0.0.0/99,fd00::/8', false],
  ['http://[fd00::1]:8081', 'fd00::1', true],
  ['http://[fd00::1]:8081', '[fd00::1]:8081', true],
  ['http://localhost:8081', '', true],
  ['http://127.0.0.2:8081', '', true],
  ['http://[::1]:8081', '', true],
])('%s with NO_PROXY=%s is reached directly: %s', (address, exceptions, direct) => {
  for (const name of ['NO_PROXY', 'no_proxy']) {
    const proxy = chosen(address, { HTTP_PROXY: 'http://a:1', [name]: exceptions });
    expect(proxy).toBe(direct ? undefined : 'http://a:1');
  }
});

test.each([
  'socks5://me:hidden@a:1',
  'http://me:hidden/x@a:1',
  'http://me:12#hidden@a:1',
  'http://me:hidden%@a:1',
])('the proxy %s is refused by the name of its variable, without its password', (value) => {
  const choose = () => chosen(BOT, { https_proxy: value });
  expect(choose).toThrow(/^https_proxy must be/);
  expect(choose).not.toThrow('hidden');
});

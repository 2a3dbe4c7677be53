import { BlockList, isIP } from 'node:net';

/** The variables that can name a proxy for each protocol. The first that is set counts. */
const VARIABLES = {
  http: ['http_proxy', 'HTTP_PROXY'],
  // Claude Code falls back in the same way, so one setting serves both.
  https: ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'],
};

/** A proxy would take these for itself, so they are always reached directly. */
const THIS_MACHINE = ['localhost', '127.0.0.0/8', '::1', '0.0.0.0'];

/** The proxy that the environment names for an address, if any. */
export function proxyFor(target: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const names = target.protocol === 'https:' ? VARIABLES.https : VARIABLES.http;
  const name = names.find((one) => env[one]?.trim());
  if (!name) return undefined;
  const exceptions = `${env.no_proxy ?? ''},${env.NO_PROXY ?? ''}`.toLowerCase().split(/[\s,]+/);
  if ([...THIS_MACHINE, ...exceptions].some((entry) => covers(entry, target))) return undefined;
  return parseProxy(name, env[name]?.trim() ?? '');
}

function parseProxy(name: string, value: string): URL {
  const proxy = URL.parse(value.includes('://') ? value : `http://${value}`);
  // An `@` after the host is the end of a password that held a bare `/`, `?` or `#`.
  const isWhole = proxy && !(proxy.pathname + proxy.search + proxy.hash).includes('@');
  const hasBarePercent = /%(?![\da-f]{2})/i.test(value);
  if (isWhole && !hasBarePercent && /^https?:$/.test(proxy.protocol)) return proxy;
  // The value is not quoted, since it may hold a password.
  throw new Error(
    `${name} must be an http:// or https:// address, such as http://user:password@host:3128, with any special character in the login percent-encoded`,
  );
}

/** An entry of NO_PROXY is `*`, a range of addresses, or a host with its subdomains and perhaps a port. */
function covers(entry: string, target: URL): boolean {
  if (entry === '*') return true;
  const host = withoutBrackets(target.hostname);
  if (entry.includes('/')) return isInRange(host, entry);
  const [, name = entry, port] = isIP(entry) ? [] : (/^(.+):(\d+)$/.exec(entry) ?? []);
  const targetPort = target.port || (target.protocol === 'https:' ? '443' : '80');
  if (port && port !== targetPort) return false;
  const domain = withoutBrackets(name).replace(/^\*?\./, '');
  return domain !== '' && (host === domain || host.endsWith(`.${domain}`));
}

function isInRange(host: string, range: string): boolean {
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(range) ?? [];
  const version = isIP(host);
  if (!version || isIP(network) !== version || Number(bits) > (version === 4 ? 32 : 128))
    return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const addresses = new BlockList();
  addresses.addSubnet(network, Number(bits), family);
  return addresses.check(host, family);
}

const withoutBrackets = (host: string) => host.replace(/^\[|\]$/g, '');

import { promises as dns } from 'node:dns';
import ipaddr from 'ipaddr.js';
import type { Env } from '../settings';
import { ALLOW, ask, refuse, type Ruling } from './ruling';

/** Whether an IP address belongs to the open internet: not loopback, private or otherwise special. */
export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  const isAssigned = parsed.kind() === 'ipv4' || parsed.match(ipaddr.parseCIDR('2000::/3'));
  return isAssigned && parsed.range() === 'unicast';
}

/** Patterns are `example.com` or `*.example.com`, each with an optional port. */
function isAllowedHost(url: URL, patterns: string[]): boolean {
  const name = hostOf(url);
  const port = url.port || (url.protocol === 'http:' ? '80' : '443');
  return patterns.some((pattern) =>
    [name, `${name}:${port}`].some((host) =>
      pattern.startsWith('*.') ? host.endsWith(pattern.slice(1)) : host === pattern,
    ),
  );
}

/** Judges a URL as written. With no `patterns`, every public host is allowed. */
export function judgeUrl(text: string, patterns?: string[]): Ruling {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return refuse(`${text} is not a web address.`);
  const host = hostOf(url);
  const isLocal = ipaddr.isValid(host) ? !isPublicAddress(host) : /(^|\.)localhost$/.test(host);
  if (isLocal) return notPublic(host);
  if (!patterns || isAllowedHost(url, patterns)) return ALLOW;
  return ask({ kind: 'host', subject: host, detail: text });
}

/** Judges what a name resolved to. Behind a proxy it may resolve only there. */
export function judgeAddresses(host: string, addresses: string[], isProxied: boolean): Ruling {
  if (addresses.length === 0 && !isProxied) return refuse(`${host} was not found.`);
  return addresses.every(isPublicAddress) ? ALLOW : notPublic(host);
}

/** Looking a name up already tells its owner something, so this comes after the permission. */
export async function judgeWhereItLeads(url: string, env: Env): Promise<Ruling> {
  const name = hostOf(new URL(url));
  const found = await dns.lookup(name, { all: true }).catch(() => []);
  const addresses = found.map(({ address }) => address);
  return judgeAddresses(name, addresses, Boolean(env.HTTPS_PROXY ?? env.https_proxy));
}

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$|\.+$/g, '');

const notPublic = (host: string) => refuse(`${host} is a loopback or private address.`);

import { readFile } from 'node:fs/promises';
import { realPath } from '../paths';

/** What the sandbox kept from a command, which the owner's shell would have reached. */
export interface Refusals {
  /** Ports that it tried on loopback, where this machine has a server and `localPorts` no entry. */
  closedPorts?: number[];
  /** Unix sockets of this machine that it tried, such as Docker's. */
  closedSockets?: string[];
}

/** The C library and Chromium try these in passing, and do well without them. */
const TRIED_IN_PASSING = /\/(nscd|\.nscd_socket|sss|systemd|dbus|bus)(\/|$)/;

/** A TCP listener on loopback or on every address, with its port in hex. */
const LISTENER = /^ *\d+: (?:0+|0*(?:FFFF0000)?0100007F|0{24}01000000):(\w{4}) \S+ 0A /gm;

const textOf = (file: string) => readFile(file, 'utf8').catch(() => '');
const captured = (text: string, pattern: RegExp) =>
  new Set([...text.matchAll(pattern)].map(([, value = '']) => value));

/** Reads the guard's notes. The kernel's tables say what listens here, so nothing is contacted. */
export async function refusalsIn(log: string): Promise<Refusals> {
  const notes = await textOf(log);
  // A command that waits for its own server is refused at first.
  const reached = captured(notes, /^reached (\d+)$/gm);
  const ports = [...captured(notes, /^refused (\d+)$/gm)].filter((port) => !reached.has(port));
  const sockets = [...captured(notes, /^socket (.+)$/gm)].filter((p) => !TRIED_IN_PASSING.test(p));

  const refusals: Refusals = {};
  if (ports.length > 0) {
    const table = (await textOf('/proc/net/tcp')) + (await textOf('/proc/net/tcp6'));
    const served = [...captured(table, LISTENER)].map((hex) => parseInt(hex, 16));
    const closed = ports.map(Number).filter((port) => served.includes(port));
    if (closed.length > 0) refusals.closedPorts = closed;
  }
  if (sockets.length > 0) {
    const served = [...captured(await textOf('/proc/net/unix'), /\d (\/.*)$/gm)].map(realPath);
    const closed = sockets.filter((path) => served.includes(path));
    if (closed.length > 0) refusals.closedSockets = closed;
  }
  return refusals;
}

import { oneLine, some } from '@citadel/plain-text';
import type { CheckCause } from '@citadel/spec-store';
import type { ExecResult } from '@citadel/worker-runner';

interface Sign {
  kind: CheckCause['kind'];
  /** Its first group that matches is the subject: a port, a program or a package. */
  form: RegExp;
  text: (subject: string) => string;
}

const LOOPBACK = String.raw`(?:localhost|127\.0\.0\.1|\[?::1\]?)`;

/** How programs complain of their surroundings. The first that is found is the cause. */
const SIGNS: Sign[] = [
  {
    kind: 'port',
    form: new RegExp(
      [
        String.raw`${LOOPBACK}(?::|\W{1,3}port[ =])(\d+).{0,200}?(?:refused|Could(?:n't| not) connect)`,
        String.raw`refused.{0,60}?${LOOPBACK}:(\d+)`,
      ].join('|'),
      'i',
    ),
    text: (port) =>
      `It cannot reach port ${port}, since the sandbox closes this machine's ports. If your server listens there, add ${port} to "localPorts" in the project's settings.`,
  },
  {
    kind: 'sandbox',
    form: /Read-only file system|\bEROFS\b|^bwrap: /i,
    text: () =>
      'The sandbox keeps it from writing outside its copy of the project. Have it write there, in /tmp or in the home folder.',
  },
  {
    kind: 'sandbox',
    form: /blocked.by.(?:network.)?allowlist|CONNECT tunnel failed|Tunnel connection failed|\bEAI_AGAIN\b|\bENETUNREACH\b|Temporary failure in name resolution|Network is unreachable/i,
    text: () =>
      'The sandbox keeps it from the network. Add the host to "allowedHosts" in the project\'s settings, and have it use $HTTPS_PROXY.',
  },
  {
    kind: 'sandbox',
    form: /Cannot connect to the Docker daemon|Could not find a (?:valid Docker environment|working container runtime)|\b(?:listen|connect) EPERM\b/,
    text: () =>
      'The sandbox keeps it from this machine\'s sockets, such as Docker\'s. Start the service yourself and list its port in "localPorts", or leave those tests out of "checks".',
  },
  {
    kind: 'tool',
    form: /^(?:\S*sh|make\S*): (?:(?:line )?\d+: )?([\w.+-]+): (?:(?:command )?not found|No such file or directory)$|^\S*env: .([\w.+-]+).: No such file|^error: Failed to spawn: `([\w.+-]+)`|^\S*python[\d.]*: No module named (pytest)$/m,
    text: (tool) =>
      `${tool} is not installed, or not on Citadel's PATH. Install it, or have "setup" in the project's settings do so.`,
  },
  {
    kind: 'package',
    form: /Cannot find (?:module|package) '((?:@[\w.-]+\/)?\w[\w.-]*)[/']|No module named '(\w+)[.']|no required module provides package ([^\s;:]+)|no matching package named `([\w-]+)`/,
    text: (name) =>
      `The package ${name} is missing. Add it to the project's dependencies, or have "setup" in the project's settings install it.`,
  },
];

/** What the sandbox itself saw a command fail to reach. */
export function refusalIn(end: ExecResult): CheckCause | undefined {
  const { closedPorts: [port] = [], closedSockets: [socket] = [], deniedHosts } = end;
  if (port) {
    const text = `It tried port ${port} of this machine, which the sandbox keeps closed. To open it, add ${port} to "localPorts" in the project's settings.`;
    return { kind: 'port', port, text };
  }
  if (socket) {
    const text = `The sandbox keeps it from this machine's socket ${socket}. Have it use a port that is in "localPorts", or leave those tests out of "checks".`;
    return { kind: 'sandbox', text };
  }
  if (!deniedHosts) return undefined;
  const text = `The sandbox keeps it from ${some(deniedHosts.toSorted(), 3)}. Allow that when asked, or add it to "allowedHosts" in the project's settings.`;
  return { kind: 'sandbox', text };
}

/** A test may be about the very error that is looked for. */
const TEST_TITLE = /^[ \t]*(?:[✔✓√]|ok \d|# Subtest:).*/gm;

/** What in a failed command's output shows that its surroundings failed it, and not the code. */
export function causeIn(whole: string): CheckCause | undefined {
  const output = whole.replaceAll(TEST_TITLE, '');
  for (const { kind, form, text } of SIGNS) {
    const found = form.exec(output);
    if (!found) continue;
    const subject = found.slice(1).find(Boolean) ?? '';
    const start = output.lastIndexOf('\n', found.index) + 1;
    const line = oneLine(output.slice(start, found.index + 300).split('\n')[0] ?? '', 300);
    return { kind, text: text(subject), line, ...(kind === 'port' && { port: Number(subject) }) };
  }
  return undefined;
}

/** The program that a cause says is not installed. */
export const missingTool = (cause: CheckCause | undefined): string | undefined =>
  cause?.kind === 'tool' ? cause.text.split(' ')[0] : undefined;

export const timeLimit = (timeoutMs: number): CheckCause => ({
  kind: 'timeout',
  text: `It did not end within ${timeoutMs < 60_000 ? `${timeoutMs / 1000} s` : `${Math.round(timeoutMs / 60_000)} min`}. If it waits for input or watches files, make it run once. Otherwise raise "checkTimeoutMinutes" in the project's settings.`,
});

export const NO_TESTS: CheckCause = {
  kind: 'no-tests',
  text: 'It finds no test to run. Add one, or set "checks" in the project\'s settings.',
};

export const NOT_STARTED: CheckCause = {
  kind: 'sandbox',
  text: 'It was not allowed to start, or the sandbox could not start it. citadel doctor says whether the sandbox works.',
};

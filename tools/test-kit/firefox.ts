import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { WebSocket } from 'ws';
import { onCleanUp, scratchDir, until } from './scratch';
import { declare, findOnPath } from './system';

/** Remote control switches off updates and telemetry. Without DNS, nothing else can call home. */
const PREFERENCES = 'user_pref("network.dns.disabled", true);';

interface Received {
  id?: number;
  type: 'success' | 'error' | 'event';
  result?: unknown;
  message?: string;
  params?: { level: string; text: string };
}

const findFirefox = () => findOnPath('firefox-esr', 'firefox');

/** Declares a test that needs Firefox. */
export function testWithFirefox(name: string, body: () => unknown): void {
  declare(!!findFirefox(), 'Firefox: sudo apt-get install firefox-esr', name, body);
}

/** Starts the system's Firefox, and resolves to the address of its WebDriver BiDi server. */
async function launch(): Promise<string> {
  const profile = scratchDir({ 'user.js': PREFERENCES });
  const args = ['--headless', '--profile', profile, '--remote-debugging-port', '0'];
  const env = { PATH: process.env.PATH, HOME: profile, MOZ_DISABLE_NONLOCAL_CONNECTIONS: '1' };
  const child = spawn(findFirefox() ?? 'firefox', args, { env, detached: true });
  const closed = once(child, 'close');
  onCleanUp(async () => {
    // With its helper processes, which would go on writing to the profile.
    if (child.pid && child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
    await closed;
  });
  let output = '';
  child.stdout.resume();
  child.stderr.setEncoding('utf8').on('data', (text: string) => (output += text));
  return until(
    () => /BiDi listening on (ws:\S+)\s/.exec(output)?.[1],
    () => `Firefox to listen:\n${output}`,
  );
}

/** A page in a headless Firefox, which `cleanUp` ends. Playwright drives only its own build. */
export async function openInFirefox(url: string, viewport: { width: number; height: number }) {
  const socket = new WebSocket(`${await launch()}/session`);
  onCleanUp(() => socket.terminate());
  await once(socket, 'open');
  const replies = new EventEmitter<Record<string, [Received]>>();
  const errors: string[] = [];
  socket.on('message', (data: Buffer) => {
    const received = JSON.parse(data.toString()) as Received;
    if (received.params?.level === 'error') errors.push(received.params.text);
    replies.emit(String(received.id), received);
  });
  let lastId = 0;
  async function send<Result>(method: string, params: object): Promise<Result> {
    socket.send(JSON.stringify({ id: ++lastId, method, params }));
    const [reply] = (await once(replies, String(lastId))) as [Received];
    if (reply.type === 'error') throw new Error(`${method}: ${reply.message ?? ''}`);
    return reply.result as Result;
  }

  await send('session.new', { capabilities: {} });
  const { context } = await send<{ context: string }>('browsingContext.create', { type: 'tab' });
  await send('session.subscribe', { events: ['log.entryAdded'], contexts: [context] });
  await send('browsingContext.setViewport', { context, viewport });
  await send('browsingContext.navigate', { context, url, wait: 'complete' });

  /** Gives the expression's value, if that is a primitive. */
  async function evaluate(expression: string): Promise<unknown> {
    const params = { expression, target: { context }, awaitPromise: true };
    const { result } = await send<{ result?: { value?: unknown } }>('script.evaluate', params);
    if (!result) throw new Error(`This threw: ${expression}`);
    return result.value;
  }
  const shows = (text: string) =>
    until(async () => String(await evaluate('document.body.innerText')).includes(text), text);
  return { errors, evaluate, send, context, shows };
}

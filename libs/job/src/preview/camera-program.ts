/** Starts the server, and waits until it listens. */
const SERVER = String.raw`
function listensOn(host) {
  const socket = connect(port, host);
  return once(socket, 'connect').then(() => true, () => false).finally(() => socket.destroy());
}
const isListening = async () => (await listensOn('127.0.0.1')) || listensOn('::1');

async function startServer() {
  // Only where the sandbox has no network of its own. The owner's server is not the one to picture.
  if (await isListening()) throw new Error('another program is using port ' + port);
  const env = { ...process.env, PORT: String(port), BROWSER: 'none' };
  // Some servers end when their input does, so it stays open.
  const server = watch(spawn('bash', ['-c', command], { env }));
  while (!(await isListening())) {
    // With exit code 0 it may have left the real server in the background.
    if (server.exit) throw server.failure('the server ended with ' + server.exit);
    const silentMs = Date.now() - server.heardAt;
    if (silentMs > patience.silenceMs || performance.now() > patience.startMs) {
      throw server.failure('nothing listened on port ' + port);
    }
    await sleep(50);
  }
}

function watch(child) {
  let output = '';
  const state = {
    heardAt: Date.now(),
    failure: (message) => Object.assign(new Error(message), { output }),
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output = (output + text).slice(-8000);
      state.heardAt = Date.now();
    });
  }
  child.on('error', (error) => (output += error.message));
  child.on('close', (code, signal) => (state.exit = signal ?? (code && 'exit code ' + code)));
  return state;
}`;

/** Speaks the DevTools protocol over Chromium's pipe, which the server cannot reach as it could a port. */
const BROWSER = String.raw`
async function startBrowser() {
  const home = mkdtempSync(join(tmpdir(), 'browser-'));
  // Chromium's own sandbox starts neither inside another one, nor as root.
  const unconfined = process.env.SANDBOX_RUNTIME || process.getuid() === 0 ? ['--no-sandbox'] : [];
  // The sandbox's proxy leads to the allowed hosts. Chromium cannot be given one that has a login.
  const proxy = process.env.SANDBOX_RUNTIME && process.env.HTTP_PROXY;
  const way = proxy && !proxy.includes('@') ? '--proxy-server=' + proxy : '--no-proxy-server';
  const child = spawn(browser, [...flags, ...unconfined, way, '--user-data-dir=' + home], {
    env: { ...process.env, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'pipe'],
  });
  const state = watch(child);
  const ended = new Promise((_, reject) =>
    child.on('close', () => reject(state.failure(browser + ' stopped'))),
  );
  const [requests, replies] = child.stdio.slice(3).map((pipe) => pipe.on('error', () => {}));
  const events = new EventEmitter();
  let rest = '';
  replies.setEncoding('utf8').on('data', (text) => {
    const messages = (rest + text).split('\0');
    rest = messages.pop();
    for (const { id, sessionId, method, ...message } of messages.map((one) => JSON.parse(one))) {
      events.emit(id ? 'reply ' + id : sessionId + method, id ? message : message.params);
    }
  });
  let lastId = 0;
  async function call(method, params, sessionId) {
    const id = ++lastId;
    requests.write(JSON.stringify({ id, method, params, sessionId }) + '\0');
    const [{ result, error }] = await Promise.race([once(events, 'reply ' + id), ended]);
    if (error) throw new Error(error.message);
    return result;
  }
  await within(patience.pageMs, browser + ' did not start', call('Browser.getVersion'));
  return { call, events };
}

function within(ms, message, work) {
  return Promise.race([work, sleep(ms).then(() => Promise.reject(new Error(message)))]);
}`;

/** Runs in the page. It stills what moves, so that the same page gives the same bytes. */
const LOOK = String.raw`
function look() {
  for (const image of document.querySelectorAll('img[loading=lazy]')) image.loading = 'eager';
  document.documentElement.style.caretColor = 'transparent';
  for (const animation of document.getAnimations()) {
    try {
      animation.finish();
    } catch {
      animation.cancel();
    }
  }
  const root = document.body ?? document.documentElement;
  const hasBox = (element) => element.getBoundingClientRect().height > 0;
  const isDrawn = (element) =>
    element.shadowRoot ||
    (hasBox(element) &&
      (element.matches('img, svg, svg *, canvas, video, iframe, embed, input, button') ||
        getComputedStyle(element).backgroundColor !== 'rgba(0, 0, 0, 0)'));
  return {
    isLoaded: document.readyState === 'complete' && document.fonts.status === 'loaded',
    isBlank: !root.innerText?.trim() && ![...root.querySelectorAll('*')].some(isDrawn),
    height: document.documentElement.scrollHeight,
    markup: root.outerHTML.length,
  };
}`;

/** Opens one page in a tab of its own, waits until it is at rest, and pictures it. */
const PAGE = String.raw`
async function shoot({ call, events }, browserContextId, { path, width, height }) {
  const { targetId } = await call('Target.createTarget', { url: 'about:blank', browserContextId });
  const { sessionId } = await call('Target.attachToTarget', { targetId, flatten: true });
  const tab = {
    call: (method, params) => call(method, params, sessionId),
    on: (method, listener) => events.on(sessionId + method, listener),
  };
  const traffic = follow(tab, targetId);
  await Promise.all([
    ...['Page', 'Network', 'Runtime'].map((domain) => tab.call(domain + '.enable')),
    tab.call('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 1, mobile: false }),
  ]);
  const { errorText } = await tab.call('Page.navigate', { url: origin + path });
  if (errorText && !(traffic.status >= 400)) throw new Error(errorText);
  const page = await atRest(tab, traffic);
  const { status, fault } = traffic;
  const slices = await sliceUp(tab, width, Math.max(page.height, height));
  return { status, fault, isBlank: page.isBlank, height: page.height, slices };
}

function follow(tab, mainFrame) {
  const traffic = { open: new Map(), activeAt: Date.now() };
  const missed = (url, why) =>
    url && !url.endsWith('/favicon.ico') && (traffic.fault ??= 'could not load ' + url.replace(origin, '') + ' (' + why + ')');
  const close = ({ requestId }) => traffic.open.delete(requestId) && (traffic.activeAt = Date.now());
  tab.on('Network.requestWillBeSent', ({ requestId, request, type, frameId }) => {
    // A dev server reloads the page once it has bundled the dependencies.
    if (type === 'Document' && frameId === mainFrame) Object.assign(traffic, { open: new Map(), fault: undefined });
    if (!['EventSource', 'Media'].includes(type)) traffic.open.set(requestId, request.url);
  });
  tab.on('Network.responseReceived', ({ type, frameId, response: { url, status } }) => {
    if (type === 'Document' && frameId === mainFrame) traffic.status = status;
    else if (status >= 400) missed(url, 'HTTP ' + status);
  });
  tab.on('Network.loadingFinished', close);
  tab.on('Network.loadingFailed', (event) => {
    const isOutside = /NAME_NOT_RESOLVED|TUNNEL_CONNECTION/.test(event.errorText);
    if (!event.canceled) missed(traffic.open.get(event.requestId), isOutside ? 'the sandbox does not reach it' : event.errorText);
    close(event);
  });
  tab.on('Runtime.exceptionThrown', ({ exceptionDetails: { exception, text } }) => {
    traffic.fault ??= 'threw ' + String(exception?.description ?? exception?.value ?? text).split('\n')[0];
  });
  tab.on('Page.javascriptDialogOpening', () =>
    tab.call('Page.handleJavaScriptDialog', { accept: false }).catch(() => {}),
  );
  return traffic;
}

async function atRest(tab, traffic) {
  const began = Date.now();
  let [page, changedAt, loadedAt] = [undefined, began, began];
  for (;;) {
    const asked = tab.call('Runtime.evaluate', { expression: '(' + look + ')()', returnByValue: true });
    // There is no answer while one document gives way to the next.
    const seen = await asked.then(({ result }) => result.value, () => undefined);
    const now = Date.now();
    if (JSON.stringify(seen) !== JSON.stringify(page)) [page, changedAt] = [seen, now];
    const isLoading = !page?.isLoaded || traffic.open.size > 0;
    const isStill = now - Math.max(changedAt, traffic.activeAt) > patience.quietMs;
    const isAwaited = page?.isBlank && !(traffic.status >= 400);
    if (!isLoading && isStill && !isAwaited) return page;
    // A page that polls or shows a clock never comes to rest, and one stuck image never lets it load.
    const mayStillLoad = !page?.isLoaded && now - began < patience.pageMs / 3;
    if (!page || (isLoading && page.isBlank) || mayStillLoad) loadedAt = now;
    else if (now - loadedAt > patience.restlessMs) {
      if (!page.isLoaded) traffic.fault ??= 'had not finished loading';
      return page;
    }
    await sleep(50);
  }
}

async function sliceUp(tab, width, pageHeight) {
  const height = Math.min(slice.height, pageHeight);
  const slices = [];
  for (let at = 0; at < Math.min(pageHeight / height, slice.count); at++) {
    const top = Math.min(at * height, pageHeight - height);
    const clip = { x: 0, y: top, width, height, scale: 1 };
    let data;
    for (const quality of [undefined, 80, 40, 5]) {
      const format = quality ? 'jpeg' : 'png';
      ({ data } = await tab.call('Page.captureScreenshot', { format, quality, clip, captureBeyondViewport: true }));
      if (data.length <= slice.maxBase64) break;
    }
    slices.push({ top, base64: data });
  }
  return slices;
}`;

/**
 * The program that runs in the sandbox, beside the server. It is text so that it survives bundling.
 * It takes a `CameraRequest` as its argument, and prints a `Roll`. Whoever started it ends the rest.
 */
export const CAMERA_PROGRAM = String.raw`
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const { command, port, browser, flags, views, slice, patience } = JSON.parse(process.argv[1]);
const origin = 'http://localhost:' + port;
${SERVER}
${BROWSER}
${LOOK}
${PAGE}

async function shootAll() {
  const [chromium] = await Promise.all([startBrowser(), startServer()]);
  async function shootAlone(view) {
    const { browserContextId } = await chromium.call('Target.createBrowserContext');
    const late = 'it did not load in ' + patience.pageMs / 1000 + ' s';
    const shot = await within(patience.pageMs, late, shoot(chromium, browserContextId, view))
      .catch((error) => ({ failure: error.message }));
    await chromium.call('Target.disposeBrowserContext', { browserContextId });
    return shot;
  }
  // Much of a shot is waiting for the page to rest, which its screens can do together.
  const shots = [];
  for (const path of new Set(views.map((view) => view.path))) {
    shots.push(...(await Promise.all(views.filter((view) => view.path === path).map(shootAlone))));
  }
  return { shots };
}

const roll = await shootAll().catch(({ message, output }) => ({ failure: message, output }));
process.stdout.write('\n' + JSON.stringify(roll) + '\n', () => process.exit());
`;

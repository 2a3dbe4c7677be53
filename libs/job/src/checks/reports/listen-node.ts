import { RECORDER } from './records';

/** node:test and mocha tell their reporters through an emitter, which is met at its birth. */
const EMITTERS = String.raw`
function listenToEmitters() {
  const EventEmitter = require('node:events');
  const { init } = EventEmitter;
  EventEmitter.init = function (...args) {
    init.apply(this, args);
    const kind = this.constructor;
    if (kind?.name === 'TestsStream') listenToNodeTest(this);
    else if (kind?.constants?.EVENT_TEST_PASS) listenToMocha(this);
  };
}

function listenToNodeTest(stream) {
  const run = startRun();
  if (!run) return;
  const titles = [];
  const add = (status) => ({ name, nesting, file, skip, todo, details }) => {
    const outcome = skip || todo ? 'skipped' : status;
    const onlyGroups = outcome === 'passed' || details?.error?.failureType === 'subtestsFailed';
    if (details?.type === 'suite' && onlyGroups) return;
    const path = file?.startsWith('file:') ? require('node:url').fileURLToPath(file) : file;
    const isFile = require('node:path').resolve(name) === path;
    run.add(isFile ? [] : [...titles.slice(0, nesting), name], path, outcome);
  };
  stream.on('test:start', ({ name, nesting }) => (titles[nesting] = name));
  stream.on('test:pass', add('passed')).on('test:fail', add('failed'));
  stream.on('test:plan', ({ nesting }) => nesting === 0 && run.end());
}

function listenToMocha(runner) {
  const run = startRun();
  if (!run) return;
  const add = (status) => (test) => run.add(test.titlePath(), test.file, status);
  runner.on('pass', add('passed')).on('fail', add('failed')).on('pending', add('skipped'));
  runner.on('end', () => run.end(!(runner.failures > 0 && runner.suite.bail())));
}
`;

/** Every way to start jest ends in runCLI, which resolves to what --json would print. */
const JEST = String.raw`
function listenToJest(core) {
  const runCLI = async (...args) => {
    const run = startRun();
    const answer = await core.runCLI(...args);
    for (const { testFilePath: file, testExecError, testResults } of answer.results.testResults) {
      if (testExecError) run?.add([], file, 'failed');
      for (const { ancestorTitles, title, status } of testResults) {
        const ran = status === 'passed' || status === 'failed';
        run?.add([...ancestorTitles, title], file, ran ? status : 'skipped');
      }
    }
    run?.end();
    return answer;
  };
  return Object.create(core, { runCLI: { value: runCLI, enumerable: true } });
}
`;

/** A reporter that is named on vitest's command line would replace the project's own. */
const VITEST = String.raw`
function listenToVitest() {
  const run = startRun();
  if (!run) return;
  let vitest;
  const visit = (task, titles, file) => {
    const state = task.result?.state;
    if (!task.tasks) {
      run.add(titles, file, state === 'pass' ? 'passed' : state === 'fail' ? 'failed' : 'skipped');
    } else if (task.result?.errors?.length) run.add(titles, file, 'failed');
    for (const inner of task.tasks ?? []) visit(inner, [...titles, inner.name], file);
  };
  const report = () => {
    if (!vitest) return;
    const { state, config } = vitest;
    vitest = undefined;
    for (const file of state.getFiles()) visit(file, [file.projectName ?? ''], file.filepath);
    for (const error of state.getUnhandledErrors()) {
      run.add(['unhandled error'], error?.VITEST_TEST_PATH, 'failed');
    }
    run.end(!(config.bail && state.getCountOfFailedTests() >= config.bail));
  };
  globalThis.citadelReporter = { onInit: (it) => void (vitest = it), onFinished: report, onTestRunEnd: report };

  const withReporter = (url, loaded) => {
    const source = url.includes('/vitest/dist/') ? Buffer.from(loaded.source ?? '').toString() : '';
    if (!source.includes('function createReporters(')) return loaded;
    const added = '\n{ const create = createReporters; createReporters = async (...args) => [...(await create(...args)), globalThis.citadelReporter]; }';
    return { ...loaded, source: source + added };
  };
  if (Module.registerHooks) {
    Module.registerHooks({ load: (url, context, next) => withReporter(url, next(url, context)) });
  } else {
    const hook = 'export const load = async (url, context, next) => (' + withReporter + ')(url, await next(url, context));';
    Module.register?.('data:text/javascript,' + encodeURIComponent(hook));
  }
}
`;

/** AVA has no reporters to add. Each file runs in a thread or a process, which sends its results. */
const AVA = String.raw`
function listenToAva() {
  const run = startRun();
  if (!run) return;
  let reachedAll = true;
  const atExit = [];
  const listen = (worker, optionsOf) => {
    const pending = new Set();
    const add = (title, status) => {
      pending.delete(title);
      if (status === 'failed' && optionsOf().failFast) reachedAll = false;
      run.add([title ?? ''], optionsOf().file, status);
    };
    worker.on('message', (message) => {
      const { type, title, skip, todo } = message?.ava ?? {};
      if (type === 'selected-test') skip || todo ? add(title, 'skipped') : pending.add(title);
      else if (type === 'test-passed') add(title, 'passed');
      else if (/-(failed|exception|rejection|error|exit|import)$/.test(type)) add(title, 'failed');
    });
    atExit.push(() => pending.forEach((title) => add(title, 'failed')));
  };
  const threads = require('node:worker_threads');
  threads.Worker = class Worker extends threads.Worker {
    constructor(path, settings) {
      super(path, settings);
      if (settings?.workerData?.options?.file) listen(this, () => settings.workerData.options);
    }
  };
  const processes = require('node:child_process');
  const { fork } = processes;
  processes.fork = (...args) => {
    const child = fork(...args);
    const { send } = child;
    let options = {};
    child.send = (message, ...rest) => {
      options = message?.ava?.options ?? options;
      return send.call(child, message, ...rest);
    };
    listen(child, () => options);
    return child;
  };
  Module.syncBuiltinESMExports();
  process.on('exit', () => {
    for (const failUnfinished of atExit) failUnfinished();
    run.end(reachedAll);
  });
}
`;

/** Tape prints TAP, but mostly into a formatter. */
const TAPE = String.raw`
function listenToTape(Results) {
  const watch = Results.prototype._watch;
  let run;
  Results.prototype._watch = function (test) {
    if (!recording) {
      run = startRun();
      this.once('done', () => run.end());
    }
    let status = 'passed';
    test.on('result', (result) => {
      if (result.ok === false && !result.todo && !result.skip) status = 'failed';
    });
    test.once('end', () => run?.add([test.name], undefined, test._skip ? 'skipped' : status));
    return watch.call(this, test);
  };
  return Results;
}
`;

/**
 * Loaded into every Node process of a command, through NODE_OPTIONS. It listens beside a runner's
 * own reporters, since a flag that asks for a report replaces those, and cannot reach into a script.
 */
export const NODE_LISTENER = String.raw`'use strict';
const Module = require('node:module');
${RECORDER}${EMITTERS}${JEST}${VITEST}${AVA}${TAPE}
/** Acts as a module finishes loading. A wrapper around require would show in stack traces. */
function listenToPackages() {
  const { cache } = require;
  Module._cache = new Proxy(cache, {
    set(_, path, module) {
      const listen = PACKAGES.find(([pattern]) => pattern.test(path))?.[1];
      if (listen) {
        let loaded = false;
        const set = (value) => (loaded = value) && (module.exports = listen(module.exports));
        Object.defineProperty(module, 'loaded', { get: () => loaded, set });
      }
      return Reflect.set(cache, path, module);
    },
  });
}

const PACKAGES = [
  [/\/@jest\/core\/build\/(index|jest)\.js$/, listenToJest],
  [/\/tape\/lib\/results\.js$/, listenToTape],
];

if (recordsDir && require('node:worker_threads').isMainThread) {
  // A stand-in has taken its folder off PATH, and the scripts that this process runs need it.
  const standIns = __dirname + '/bin';
  if (!process.env.PATH?.includes(standIns)) process.env.PATH = standIns + ':' + process.env.PATH;
  const program = process.argv[1] ?? '';
  if (/\/(\.bin\/vitest|vitest\/vitest\.mjs)$/.test(program)) listenToVitest();
  else if (/\/(\.bin\/ava|ava\/(entrypoints\/)?cli\.m?js)$/.test(program)) listenToAva();
  else {
    listenToEmitters();
    listenToPackages();
  }
}
`;

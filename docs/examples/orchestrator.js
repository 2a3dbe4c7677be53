// Citadel's libraries with no Telegram. Install them, run this in a git repository that has tests,
// and type: "/c add a greeting", "/approve <id>", "/run all", "/merge <id>". It uses your Claude login.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { createOrder, mergeJob, runJob } from '@citadel/job';
import { openLogs } from '@citadel/jsonl-logger';
import { openRegistry } from '@citadel/registry';
import { route } from '@citadel/router';
import { openSpecStore, parseSpecBlocks, readEvidence, SPEC_FORMAT } from '@citadel/spec-store';
import { createRunner } from '@citadel/worker-runner';

if (!existsSync('config/workers_registry.json')) {
  const developer = { id: 'developer', type: 'terminal', tools: 'all' };
  const workers = [{ id: 'consultant', type: 'chat' }, developer];
  mkdirSync('config', { recursive: true });
  writeFileSync('config/workers_registry.json', JSON.stringify({ version: 1, workers }));
}
const registry = await openRegistry({ dir: 'config' });
const specs = openSpecStore('state/spec_queue.json');
const logs = openLogs('state/logs');
const runner = createRunner({ env: process.env });
const host = { runner, emit: ({ type, text }) => type === 'step' && console.log(`  ${text}`) };
specs.on('change', ({ spec }) => console.log(`${spec.id} ${spec.status}: ${spec.title}`));

const move = ({ id, status }, to) => specs.transition(id, to, { by: 'owner', from: status });

function orderFor(spec) {
  const { model, tools } = registry.worker('developer');
  return createOrder('.', spec, { stateDir: 'state', developer: { model, tools } });
}

async function consult(question) {
  const { model, tools, log_category } = registry.worker('consultant');
  const settings = {
    cwd: process.cwd(),
    access: 'read-only',
    model,
    tools,
    systemPrompt: SPEC_FORMAT,
  };
  const { text, failure } = await runner.thread('state/consultant.json').run(question, settings);
  logs.append(log_category, { role: 'consultant', text });
  console.log(failure?.message ?? text);
  for (const part of parseSpecBlocks(text))
    if (part.kind === 'spec') await specs.create(part.content);
}

/** The developer works in a copy, the checks run on a clean checkout, and a reviewer judges. */
async function prove(spec) {
  const order = await orderFor(spec);
  const claimed = await move(spec, 'executing');
  const { outcome, reason, evidence } = await runJob(order, host);
  for (const { command, verdict } of evidence.checks) console.log(`  ${command}: ${verdict}`);
  for (const { criterion, verdict } of evidence.review?.verdicts ?? [])
    console.log(`  ${criterion}: ${verdict}`);
  console.log(`${spec.id} ${outcome}. ${reason ?? `Land it with /merge ${spec.id}`}`);
  if (outcome !== 'passed') await move(claimed, 'approved');
}

/** Only a result that has passed can land. */
async function merge(spec) {
  const evidence = await readEvidence('state', spec.id);
  const { outcome, reason = '' } = await mergeJob(
    await orderFor(spec),
    { commit: evidence?.commit },
    host,
  );
  console.log(`${spec.id} ${outcome}. ${reason}`);
  if (outcome === 'merged') await move(spec, 'done');
}

async function obey({ kind, worker, text, id, ids = [id] }) {
  const named = (list) => list.filter((spec) => ids === 'all' || ids.includes(spec.id));
  if (kind === 'address' && worker === 'consultant') await consult(text);
  else if (kind === 'approve') {
    for (const spec of named(await specs.list()))
      if (spec.status === 'draft') await move(spec, 'approved');
  } else if (kind === 'run') for (const spec of named(await specs.ready())) await prove(spec);
  else if (kind === 'merge') for (const spec of named(await specs.list())) await merge(spec);
  else console.log('Try /c <question>, /approve <id>, /run all or /merge <id>.');
}

for await (const line of createInterface({ input: process.stdin })) {
  await obey(route(line)).catch((error) => console.log(error.code ? error.message : error));
}
await Promise.all([registry, specs, logs, runner].map((part) => part.close()));

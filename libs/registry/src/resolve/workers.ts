import { join } from 'node:path';
import type { Engine, Worker } from '../config';
import { WORKERS_FILE } from '../files/config-files';
import type { Layer } from '../files/layers';
import { rejectProblems } from '../registry-error';
import { parseFile } from '../schema/parse-file';
import { workersSchema, type WorkerEntry, type WorkersFile } from '../schema/workers-file';
import { BUILT_INS } from './built-ins';
import { enginesOf, inheritedBy } from './engine';
import { promptOf } from './prompt';
import { brokenRules } from './worker-rules';

/** Workers by id, each with the last file that had a say in it. */
type Declared = Map<string, { entry: WorkerEntry; file: string }>;

/** Merges the layers' workers field by field, in the order in which they first appear. */
export function resolveWorkers(layers: Layer[]): Worker[] {
  const declared: Declared = new Map();
  for (const layer of layers) applyLayer(declared, layer);
  return [...declared.values()].map(({ entry, file }) => {
    const { fallback, ...fields } = entry;
    const prompt = promptOf(entry, file, layers);
    return { ...defaultsFor(entry.id), ...fields, ...enginesOf(entry), prompt };
  });
}

function applyLayer(declared: Declared, layer: Layer): void {
  const file = join(layer.dir, WORKERS_FILE);
  const text = layer.files[WORKERS_FILE] ?? '{}';
  const { workers = [] } = parseFile(file, text, workersSchema) as WorkersFile;
  for (const entry of layer.builtin ? BUILT_INS : []) {
    declared.set(entry.id, { entry: { ...entry, builtin: true }, file });
  }
  const inherited = [...declared.keys()];
  const seen = new Set<string>();
  const problems = workers.flatMap((own) => {
    const beneath = declared.get(own.id)?.entry;
    const builtin = beneath?.builtin ?? (layer.builtin && own.builtin === true);
    const entry = { ...(beneath && inheritedBy(own, beneath)), ...own, builtin };
    const broken = brokenRules(entry, inherited);
    if (seen.has(own.id)) broken.push('"id" is used twice. Merge the entries, or rename one.');
    seen.add(own.id);
    declared.set(own.id, { entry, file });
    return broken.map((problem) => `worker "${own.id}": ${problem}`);
  });
  rejectProblems(file, problems);
}

function defaultsFor(id: string): Omit<Worker, 'prompt' | keyof Engine> {
  return {
    id,
    label: id,
    icon: '🤖',
    type: 'chat',
    max_turns: 40,
    tools: ['Read', 'Glob', 'Grep'],
    prompt_style: 'history',
    output_format: 'text',
    focus_dirs: [],
    log_category: id,
    builtin: false,
    mcp_servers: {},
  };
}

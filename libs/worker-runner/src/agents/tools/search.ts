import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { isInside } from '@citadel/paths';
import picomatch from 'picomatch';
import { judgeRead } from '../../sandbox/file-rules';
import type { Policy } from '../../sandbox/judge';
import { realPath } from '../../sandbox/paths';
import type { Reach } from './files';
import { count, flag, objectOf, string, type Reply, type Tool } from './tool';

const MAX_RESULTS = 250;
const MAX_LINE = 500;
const LIMIT_MS = 60_000;
/** It follows no link, so each path that it gives below a real one is real too. */
const ALWAYS = ['--no-config', '--no-messages', '--hidden', '--glob=!.git'];

/** The records that ripgrep prints for `target`. Leaving the loop ends it. */
async function* ripgrep(args: string[], target: string, withdrawn: AbortSignal) {
  const stats = await stat(target).catch(() => undefined);
  if (!stats?.isDirectory() && !stats?.isFile())
    throw new Error(`There is nothing to search at ${target}.`);
  const { rgPath } = await import('@vscode/ripgrep');
  const cwd = stats.isDirectory() ? target : dirname(target);
  const options = { cwd, env: {}, signal: withdrawn, timeout: LIMIT_MS };
  const child = spawn(rgPath, [...args, ...ALWAYS, '--', target], options);
  const ended = Promise.all([text(child.stderr), once(child, 'close')]);
  ended.catch(() => undefined);
  try {
    yield* createInterface(child.stdout);
    const [complaint] = await ended;
    if (child.signalCode) throw new Error('The search took too long. Narrow it.');
    if (child.exitCode === 2 && complaint) throw new Error(complaint.trim());
  } finally {
    child.kill();
  }
}

async function listOf(results: AsyncIterable<string>, most = MAX_RESULTS): Promise<Reply> {
  const lines: string[] = [];
  for await (const line of results) {
    if (lines.length === most)
      return { text: `${lines.join('\n')}\n[There is more. Narrow the search.]` };
    lines.push(line);
  }
  return { text: lines.join('\n') || 'Nothing found.' };
}

interface Grep {
  pattern: string;
  path?: string;
  glob?: string;
  output_mode?: 'content' | 'files_with_matches';
  context?: number;
  ignore_case?: boolean;
  head_limit?: number;
}

interface Found {
  type: string;
  data: { path?: { text?: string }; lines?: { text?: string }; line_number?: number };
}

/** Both tools skip each file that Read would refuse. */
export function searchTools(reach: Reach, { cwd, read }: Policy): Tool[] {
  const top = realPath(cwd);
  const isReadable = (file: string) => judgeRead(file, read).is === 'allowed';
  const shown = (file: string) => (isInside(top, file) ? relative(top, file) : file);
  const path = string('Where to search. Default: the working directory.');

  async function* filesIn(dir: string, glob: string, signal: AbortSignal) {
    const matches = picomatch(glob, { dot: true });
    for await (const file of ripgrep(['--files', '--sort=path'], dir, signal)) {
      if (isInside(dir, file) && matches(relative(dir, file)) && isReadable(file))
        yield shown(file);
    }
  }

  async function* matchesIn(target: string, input: Grep, signal: AbortSignal) {
    const { pattern, glob, context = 0, ignore_case, output_mode } = input;
    const namesOnly = output_mode === 'files_with_matches';
    const args = [
      ...['--json', `--regexp=${pattern}`, namesOnly ? '--max-count=1' : `--context=${context}`],
      ...(glob ? [`--glob=${glob}`] : []),
      ...(ignore_case ? ['--ignore-case'] : []),
    ];
    for await (const record of ripgrep(args, target, signal)) {
      const { type, data } = JSON.parse(record) as Found;
      const file = data.path?.text;
      if (!file || !data.lines || !isReadable(file)) continue;
      const words = (data.lines.text ?? '[not UTF-8]').trimEnd().slice(0, MAX_LINE);
      const line = [shown(file), data.line_number, words].join(type === 'match' ? ':' : '-');
      yield namesOnly ? shown(file) : line;
    }
  }

  const glob: Tool<{ pattern: string; path?: string }> = {
    name: 'Glob',
    description:
      'Lists the files that match a pattern such as src/**/*.ts, but none that git ignores.',
    input: objectOf({ pattern: string() }, { path }),
    async serve({ pattern, path: given = '.' }, call) {
      // The folder's own name may have brackets or stars in it.
      const inCwd = pattern.startsWith(`${cwd}/`) ? pattern.slice(cwd.length + 1) : undefined;
      const { base, glob: rest } = picomatch.scan(inCwd ?? pattern);
      const fixed = rest ? base : dirname(base);
      const dir = await reach(
        'search',
        isAbsolute(fixed) ? fixed : `${inCwd ? '.' : given}/${fixed}`,
        call,
      );
      return listOf(filesIn(dir, rest || relative(resolve(fixed), resolve(base)), call.signal));
    },
  };
  const grep: Tool<Grep> = {
    name: 'Grep',
    description:
      "Searches the text of files with ripgrep's regular expressions. It skips what git ignores.",
    input: objectOf(
      { pattern: string() },
      {
        path,
        glob: string('Only files that match, such as *.ts.'),
        output_mode: { enum: ['content', 'files_with_matches'], ...string('Default: content.') },
        context: count('Lines to show around each match.'),
        ignore_case: flag('Default: false.'),
        head_limit: count(`The most lines to give. Default: ${MAX_RESULTS}.`),
      },
    ),
    async serve(input, call) {
      const target = await reach('search', input.path ?? '.', call);
      const most = Math.min(input.head_limit || MAX_RESULTS, 4 * MAX_RESULTS);
      return listOf(matchesIn(target, input, call.signal), most);
    },
  };
  return [glob, grep];
}

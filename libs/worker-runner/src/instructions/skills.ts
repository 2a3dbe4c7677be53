import { dirname, join, relative, sep } from 'node:path';
import { oneLine, sections } from '@citadel/plain-text';
import type { Library, Source } from './library';
import { readPage } from './markdown';

const LONGEST_DESCRIPTION = 600;
const SHELL_BLOCK = /^([ \t]*)```!\s*\n/gm;
const SHELL_LINE = /(?<=^|\s)!(`[^`\n]+`)/g;

/** A skill or a command: instructions that wait until they are called for. */
export interface Skill {
  name: string;
  /** The name that its front matter gives it. */
  alias?: string;
  description: string;
  /** Whether a worker may take it up unasked. */
  isOffered: boolean;
  body: string;
  argumentNames: string[];
  source: Source;
  /** The folder of its other files. A command has none. */
  dir?: string;
}

/** The skills in a folder such as `.claude`, then its commands. */
export function skillsIn(library: Library, dir: string): Skill[] {
  const [skills, commands] = [join(dir, 'skills'), join(dir, 'commands')];
  const nameOf = (file: string) => relative(commands, file).slice(0, -3).replaceAll(sep, ':');
  return [
    ...library.list(skills).map((name) => ({ name, file: join(skills, name, 'SKILL.md') })),
    ...library.markdownIn(commands).map((file) => ({ name: nameOf(file), file })),
  ].flatMap(({ name, file }) => {
    const source = library.read(file);
    if (!source) return [];
    const page = readPage(source.text);
    const purpose = sections(page.text('description'), page.text('when_to_use'));
    return {
      name,
      alias: page.text('name'),
      description: oneLine(purpose || page.body.replace(/^#+|\n[^]*/g, ''), LONGEST_DESCRIPTION),
      isOffered: !/^(true|yes)$/i.test(page.text('disable-model-invocation') ?? ''),
      body: page.body,
      argumentNames: page.list('arguments')?.flatMap((names) => names.split(/\s+/)) ?? [],
      source,
      dir: file.startsWith(skills) ? dirname(file) : undefined,
    };
  });
}

/** What a skill's text is filled in with. */
export interface Call {
  args: string;
  cwd: string;
  /** Where the worker finds the skill's other files, if its own tools can read them. */
  skillDir?: string;
  canRunCommands: boolean;
}

/** A skill's text, for one call. Its shell lines are left to the worker, whose commands are confined. */
export function fillIn({ body, argumentNames }: Skill, call: Call): string {
  const args = call.args.trim();
  const words = [...args.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(
    ([, double, single, bare]) => double ?? single ?? bare,
  );
  const places = new Map([
    ['CLAUDE_PROJECT_DIR', call.cwd],
    ['CLAUDE_SKILL_DIR', call.skillDir],
  ]);
  const argumentAt = (name: string) =>
    name === 'ARGUMENTS' ? args : words[/^\d+$/.test(name) ? +name : argumentNames.indexOf(name)];

  const marked = body
    .replace(SHELL_BLOCK, '$1[the output of:]\n$1```sh\n')
    .replace(SHELL_LINE, '[the output of $1]');
  const placeholder = /\$(?:\{(\w+)\}|ARGUMENTS\[(\d+)\]|(\w+))/g;
  const text = marked.replace(
    placeholder,
    (written, place?: string, index?: string, name?: string) =>
      (place ? places.get(place) : argumentAt(index ?? name ?? '')) ?? written,
  );
  const advice = call.canRunCommands
    ? 'Run it yourself first.'
    : 'You cannot run it, so find that out with your other tools, or say what you lack.';
  return sections(
    text,
    args && !body.includes('$ARGUMENTS') && `Arguments: ${args}`,
    marked !== body && `Where this says "the output of", the command has not been run. ${advice}`,
  );
}

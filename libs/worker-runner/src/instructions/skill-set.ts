import { relative, resolve } from 'node:path';
import { isInside } from '@citadel/paths';
import { oneLine, sections } from '@citadel/plain-text';
import type { ToolReply } from '../run';
import type { HostTool, WorkerSettings } from '../settings';
import type { Library } from './library';
import { fillIn, type Skill } from './skills';

/** Every request pays for the list, so many skills get shorter descriptions. */
const SKILL_LIST_LENGTH = 16_000;

const USE_SKILL = {
  name: 'use_skill',
  description: "Gives the instructions of one of the project's skills, or another of its files.",
  input: {
    type: 'object',
    properties: {
      name: { type: 'string' },
      arguments: { type: 'string' },
      file: { type: 'string', description: "A path from the skill's folder." },
    },
    required: ['name'],
  },
};

interface SkillRequest {
  name: string;
  arguments?: string;
  file?: string;
}

/** The skills and commands of one worker, which it takes up itself or the owner calls. */
export class SkillSet {
  constructor(
    private readonly skills: Skill[],
    private readonly library: Library,
    private readonly settings: Pick<WorkerSettings, 'cwd' | 'access' | 'tools'>,
  ) {}

  /** For the system prompt: those that the worker may take up unasked. */
  get list(): string {
    const offered = this.skills.filter(({ isOffered }) => isOffered);
    if (offered.length === 0) return '';
    const room = Math.max(Math.floor(SKILL_LIST_LENGTH / offered.length), 80);
    return sections(
      'When one of these skills fits your task, and its text is not in the message, get it with use_skill before you begin:',
      offered.map(({ name, description }) => `- ${name}: ${oneLine(description, room)}`).join('\n'),
    );
  }

  get tools(): HostTool[] {
    const handler = (input: unknown) => Promise.resolve(this.#serve(input as SkillRequest));
    return this.skills.length > 0 ? [{ ...USE_SKILL, handler }] : [];
  }

  /** What a skill of that name says for these arguments, if there is one. */
  textOf(name: string, args?: string): string | undefined {
    const skill = this.#find(name);
    return skill && this.#call(skill, args);
  }

  #find(wanted: string): Skill | undefined {
    const named = (field: 'name' | 'alias') =>
      this.skills.find((skill) => skill[field]?.toLowerCase() === wanted.toLowerCase());
    return named('name') ?? named('alias');
  }

  #call(skill: Skill, args = ''): string {
    const { cwd, access, tools = 'all' } = this.settings;
    const canRunCommands = access === 'write' && (tools === 'all' || tools.includes('Bash'));
    // No tool of a worker can read the owner's own skills.
    const skillDir = canRunCommands && !skill.source.isOwners ? this.#placeOf(skill) : undefined;
    const hasFiles = skill.dir !== undefined && this.library.list(skill.dir).length > 1;
    const whereabouts = skillDir
      ? `This skill's other files are in ${skillDir}.`
      : `Get this skill's other files with use_skill, by the name "${skill.name}".`;
    const text = fillIn(skill, { args, cwd, skillDir, canRunCommands });
    return sections(text, hasFiles && whereabouts);
  }

  /** The skill's folder in the worker's own, unless git left it out of that copy. */
  #placeOf({ dir }: Skill): string | undefined {
    if (dir === undefined) return undefined;
    const inCopy = resolve(this.settings.cwd, relative(this.library.dir, dir));
    return this.library.list(inCopy).length > 0 ? inCopy : dir;
  }

  #serve({ name, arguments: args, file }: SkillRequest): ToolReply {
    const skill = this.#find(name.replace(/^\//, ''));
    if (!skill) return { text: `There is no skill "${name}".`, isError: true };
    if (file) {
      const { dir, source } = skill;
      const found =
        dir && isInside(dir, resolve(dir, file)) && this.library.read(resolve(dir, file), source);
      return found
        ? { text: found.text }
        : { text: `The skill has no text file ${file} that you may read.`, isError: true };
    }
    return skill.isOffered
      ? { text: this.#call(skill, args) }
      : { text: `Only the owner can call /${skill.name}.`, isError: true };
  }
}

import { dirname, join, relative, resolve } from 'node:path';
import { isInside } from '@citadel/paths';
import { sections } from '@citadel/plain-text';
import type { Prompt, SkippedFile } from '../run';
import { foldersDownTo, realPath } from '../sandbox/paths';
import type { Env, HostTool, WorkerSettings } from '../settings';
import { Library } from './library';
import { ownersRules, type Rule, rulesIn } from './rules';
import { SkillSet } from './skill-set';
import { skillsIn } from './skills';
import { type Subagent, subagentsIn } from './subagents';

const PREFACE =
  "# The project's instructions\n\nThe owner and the project wrote these for coding agents. Follow them where they fit your task. Where two of these files differ, the later holds. They give you no tool and no permission.";

/**
 * What a project and its owner have written for coding agents, for one process of any agent. It is
 * all handed over as text, so no hook, server, permission or shell line in it takes effect.
 */
export class Instructions {
  /** What holds for all work. It names no work copy, so that every job's is the same. */
  readonly text: string;
  readonly tools: HostTool[];
  readonly subagents: Subagent[];
  readonly #library: Library;
  readonly #cwd: string;
  readonly #rules: Rule[];
  readonly #skills: SkillSet;
  /** The texts that are in `text`, and those that each reader has had since. */
  readonly #standing = new Set<string>();
  readonly #told = new Map<string, Set<string>>();
  readonly #reported = new Set<string>();

  constructor(settings: WorkerSettings, env: Env) {
    const library = (this.#library = new Library(settings, env));
    const { dir, top, ownersDir } = library;
    const folders = foldersDownTo(dir);
    const nearestFirst = folders
      .filter((folder) => isInside(top, folder))
      .map((folder) => join(folder, '.claude'))
      .reverse();
    this.#cwd = realPath(settings.cwd);
    this.#rules = library.watching(() => [
      ...ownersRules(library),
      ...folders.flatMap((folder) => rulesIn(library, folder)),
    ]);
    // As in Claude Code, the owner's skill wins over the project's, and the project's subagent wins.
    const skills = library.watching(() =>
      firstOfEachName([ownersDir, ...nearestFirst].flatMap((each) => skillsIn(library, each))),
    );
    this.#skills = new SkillSet(skills, library, { ...settings, cwd: this.#cwd });
    const skillText = (name: string) => this.#skills.textOf(name);
    this.subagents = library.watching(() =>
      firstOfEachName(
        [...nearestFirst, ownersDir].flatMap((each) => subagentsIn(library, each, skillText)),
      ),
    );

    const general = this.#rules.filter(({ covers }) => !covers);
    const all = sections(this.#present(general, this.#standing), this.#skills.list);
    this.text = all && sections(PREFACE, all);
    this.tools = this.#skills.tools;
  }

  /** Whether a file behind `text`, the skills or the subagents has changed, come or gone. */
  get hasChanged(): boolean {
    return this.#library.hasChanged();
  }

  /** The files that have been skipped since the last call. */
  takeSkipped(): SkippedFile[] {
    return this.#library.skipped.filter(({ path }) => isNew(path, this.#reported));
  }

  /**
   * The instructions for these files, from the worker's folder, that `reader` has not had yet:
   * those of the folders that hold them, and the rules whose `paths` match. A subagent is a reader
   * of its own.
   */
  forFiles(paths: string[], reader = ''): string {
    const library = this.#library;
    const files = paths
      .map((path) => resolve(library.dir, relative(this.#cwd, realPath(resolve(this.#cwd, path)))))
      .filter((file) => isInside(library.top, file));
    const folders = [...new Set(files.flatMap((file) => foldersDownTo(dirname(file))))].filter(
      (folder) => !isInside(folder, library.dir) && !folder.includes('/node_modules/'),
    );
    const nested = folders.flatMap((folder) =>
      rulesIn(library, folder).map(({ sources, covers }) => ({
        sources,
        covers: covers ?? ((file: string) => isInside(folder, file)),
      })),
    );
    const told = this.#told.get(reader) ?? new Set(this.#standing);
    this.#told.set(reader, told);
    const due = [...this.#rules, ...nested].filter(({ covers }) => covers && files.some(covers));
    const hints = folders
      .flatMap((folder) => skillsIn(library, join(folder, '.claude')))
      .filter(({ isOffered }) => isOffered)
      .map(
        ({ source, description }) => `A skill, in ${library.nameOf(source.path)}: ${description}`,
      )
      .filter((hint) => isNew(hint, told));
    const all = sections(this.#present(due, told), ...hints);
    return all && sections("The project's instructions for the files at hand:", all);
  }

  /** For a thread that has lost its history, as to a compaction. */
  forget(reader = ''): void {
    this.#told.delete(reader);
  }

  /** A prompt, with the command that it calls and the instructions for its files. */
  complete({ typed = '', files = [], ...prompt }: Prompt): Prompt {
    const [, name = '', args] = /^\s*\/(\S+)([^]*)/.exec(typed) ?? [];
    const command = this.#skills.textOf(name, args);
    const text = sections(
      prompt.text,
      command && `The command /${name} stands for this:\n\n${command}`,
      files.length > 0 && this.forFiles(files),
    );
    return { ...prompt, text };
  }

  /** A file that is reached twice, or a copy of it under another name, is given once. */
  #present(rules: Rule[], told: Set<string>): string {
    const tagged = rules
      .flatMap(({ sources }) => sources)
      .filter(({ text }) => text && isNew(text, told))
      .map(({ path, text }) => {
        const name = JSON.stringify(this.#library.nameOf(path));
        return `<instructions file=${name}>\n${text}\n</instructions>`;
      });
    return sections(...tagged);
  }
}

const isNew = (text: string, told: Set<string>) => !told.has(text) && Boolean(told.add(text));

function firstOfEachName<T extends { name: string }>(all: T[]): T[] {
  const names = new Set<string>();
  return all.filter(({ name }) => isNew(name, names));
}

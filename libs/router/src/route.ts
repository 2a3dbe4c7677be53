import type { ArgumentProblem, CommandDefinition, CommandInfo, Invalid, Routed } from './command';
import { CITADEL_COMMANDS } from './commands';
import { withoutMention } from './mention';
import { suggest } from './suggest';
import { afterName, trim, withoutBackticks, withoutInvisibles } from './typing';

const SLASH_AND_NAME = /^[/／]\s*([\p{L}\p{N}_\p{Default_Ignorable_Code_Point}]*)(.*)$/su;

export interface RouteOptions {
  /** This bot's username. Without it, a command that names any bot counts as meant for this one. */
  botName?: string | undefined;
}

/** Routes messages by one list of commands. */
export interface Router<Parsed> {
  /** Says what a message means. It throws only what a command's `parse` throws. */
  readonly route: (text: string, options?: RouteOptions) => Routed<Parsed>;
  /** Every command, in the order given, for help and menus. */
  readonly commands: readonly CommandInfo[];
}

/** Any `kind`. With a literal among the choices, TypeScript keeps each parser's own literal. */
type WithKind = { kind: 'message' | (string & {}) };

type ParsedBy<Definition extends CommandDefinition> = Exclude<
  ReturnType<Definition['parse']>,
  ArgumentProblem
>;

/** A router for your own commands. Throws a `TypeError` if a name cannot be typed, or is taken. */
export function createRouter<const Definitions extends readonly CommandDefinition<WithKind>[]>(
  definitions: Definitions,
): Router<ParsedBy<Definitions[number]>>;
export function createRouter(definitions: readonly CommandDefinition[]): Router<{ kind: string }> {
  const byName = indexByName(definitions);

  function unknown(typed: string): Invalid {
    const name = typed.toLowerCase();
    const suggestion = suggest(name, definitions);
    return { kind: 'invalid', problem: 'unknown', name, ...(suggestion && { suggestion }) };
  }

  return {
    commands: definitions.map((definition) => {
      const { name, description } = definition;
      return { name, usage: usageOf(definition), description };
    }),
    route(text, { botName } = {}) {
      const trimmed = trim(text);
      const line = trimmed ? withoutMention(withoutBackticks(trimmed), botName) : undefined;
      if (line === undefined) return { kind: 'ignore' };

      const [, typed, tail = ''] = SLASH_AND_NAME.exec(line) ?? [];
      if (typed === undefined) return { kind: 'message', text };

      const name = withoutInvisibles(typed).toLowerCase();
      const known = byName.get(name);
      const rest = afterName(tail);
      if (rest === undefined) return unknown(name + tail.replace(/\s.*/s, ''));
      if (!known) return unknown(name);

      const parsed = known.parse(rest);
      if (typeof parsed !== 'string') return parsed;
      return { kind: 'invalid', problem: parsed, name, usage: usageOf(known) };
    },
  };
}

function usageOf({ name, takes = '' }: CommandDefinition): string {
  return `/${name} ${takes}`.trimEnd();
}

function indexByName(definitions: readonly CommandDefinition[]): Map<string, CommandDefinition> {
  const byName = new Map<string, CommandDefinition>();
  for (const definition of definitions) {
    const { name } = definition;
    if (!/^[a-z][a-z\d_]{0,31}$/.test(name)) {
      throw new TypeError(
        `A command's name is a lower-case letter, then up to 31 of a-z, 0-9 and "_", not ${JSON.stringify(name)}.`,
      );
    }
    if (byName.has(name)) throw new TypeError(`Two commands have the name "${name}".`);
    byName.set(name, definition);
  }
  return byName;
}

const citadel = createRouter(CITADEL_COMMANDS);

/**
 * Says what a message means to Citadel. Never throws. A text that starts with a slash is a command
 * or `invalid`, so a mistyped command cannot reach a worker as a message.
 */
export const route = citadel.route;

/** Citadel's commands, in the order in which help and menus show them. */
export const COMMANDS = citadel.commands;

/** What a message means to Citadel. Every text is exactly one of these. */
export type Command = Routed<CitadelCommand>;

/** What a text means to a router whose commands give `Parsed`. */
export type Routed<Parsed> =
  | Parsed
  /** Plain text, untouched. */
  | { kind: 'message'; text: string }
  | Invalid
  /** Empty, or addressed to another bot. */
  | { kind: 'ignore' };

/** What Citadel's own commands give. */
export type CitadelCommand =
  /** Text for one worker, whose id is in lower case. Empty text only switches to that worker. */
  | { kind: 'address'; worker: string; text: string }
  | { kind: 'role'; worker?: string }
  | { kind: 'workers' }
  | { kind: 'new' }
  | { kind: 'compact'; worker?: string }
  /** Any of a worker, an agent, a model and an effort, as typed. Only the registry can tell them apart. */
  | { kind: 'model'; words: string[] }
  | { kind: 'notes' }
  | { kind: 'routines' }
  | { kind: 'specs' }
  | { kind: 'spec'; id: string }
  | { kind: 'approve'; ids: string[] }
  | { kind: 'reject'; id?: string; reason?: string }
  /** `on` names the branch to start from. */
  | { kind: 'run'; ids: string[] | 'all'; on?: string }
  | { kind: 'diff'; id?: string }
  | { kind: 'merge'; id: string }
  | { kind: 'pr'; id: string }
  | { kind: 'discard'; id: string }
  | { kind: 'undo'; id: string }
  | { kind: 'done'; id: string }
  /** `target` is a worker or a spec, so it keeps its case. */
  | { kind: 'stop'; target?: string }
  | { kind: 'status' }
  | { kind: 'cost' }
  | { kind: 'project'; name?: string }
  | { kind: 'help' }
  | { kind: 'start'; payload?: string };

/** Starts like a command and is not understood. */
export interface Invalid {
  kind: 'invalid';
  problem: 'unknown' | ArgumentProblem;
  /** The command's name, in lower case and without its slash. */
  name: string;
  /** How the command is written, such as `/merge <id>`, if it is a known one. */
  usage?: string;
  /** The name of the command that was probably meant, without its slash. */
  suggestion?: string;
}

/** The command of one kind, such as `CommandOf<'approve'>`. */
export type CommandOf<Kind extends Command['kind']> = Extract<Command, { kind: Kind }>;

/** One line of help, of a command menu or of the docs. */
export interface CommandInfo {
  /** In lower case, without the slash. */
  readonly name: string;
  readonly usage: string;
  readonly description: string;
}

/** Something that a command needs is missing, or there is more than it takes. */
export type ArgumentProblem = 'incomplete' | 'extra';

/** Reads what follows a command's name: gives the command, or what is wrong with it. */
export type Parser<Parsed = CitadelCommand> = (rest: string) => Parsed | ArgumentProblem;

/** A command, as `createRouter` takes it. */
export interface CommandDefinition<Parsed = { kind: string }> {
  /** Up to 32 of `a-z`, digits and `_`, starting with a letter. No slash. */
  readonly name: string;
  /** What follows the name in the help, such as `<id> [reason]`. */
  readonly takes?: string;
  readonly description: string;
  readonly parse: Parser<Parsed>;
  /** Other words that people try for it. They only get a suggestion, and never run it. */
  readonly suggestFor?: readonly string[];
}

import type { CitadelCommand, CommandDefinition, Parser } from './command';
import * as parse from './parsers';

// prettier-ignore
const LINES: [name: string, takes: string, description: string, parser: Parser][] = [
  ['c',       '[text]',        'Ask the consultant',                       parse.addressTo('consultant')],
  ['d',       '[text]',        'Instruct the developer',                   parse.addressTo('developer')],
  ['w',       '<id> [text]',   'Write to any worker',                      parse.address],
  ['role',    '[id]',          'Show or set the active worker',            parse.role],
  ['workers', '',              'List the workers',                         parse.noArguments('workers')],
  ['new',     '',              'Start a fresh thread',                     parse.noArguments('new')],
  ['compact', '[worker]',      'Shorten a thread to a summary',            parse.compact],
  ['model',   '[worker] [agent] [model] [effort]', "Show or set a worker's model", parse.model],
  ['notes',   '',              'List what all workers are told',           parse.noArguments('notes')],
  ['routines', '',             'List, pause and run the routines',         parse.noArguments('routines')],
  ['specs',   '',              'List the specs',                           parse.noArguments('specs')],
  ['spec',    '<id>',          'Show one spec and its next steps',         parse.oneId('spec')],
  ['approve', '<id>… or all',  'Approve drafts, without starting them',    parse.approve],
  ['reject',  '<id> [reason]', 'Reject a spec',                            parse.reject],
  ['run',     '<id>… or all',  'Start jobs for approved specs',            parse.run],
  ['diff',    '[id]',          'Show what changed',                        parse.diff],
  ['merge',   '<id> or all',   'Land the work of jobs',                    parse.oneId('merge')],
  ['pr',      '<id> or all',   'Open pull requests for the work of jobs',  parse.oneId('pr')],
  ['discard', '<id>',          'Throw away the work of a job',             parse.oneId('discard')],
  ['undo',    '<id>',          'Take back a merge',                        parse.oneId('undo')],
  ['done',    '<id>',          'Close a spec done by hand, unchecked',     parse.oneId('done')],
  ['stop',    '[worker or id]', 'Stop one worker or job, or everything',   parse.stop],
  ['status',  '',              'Show what is running and waiting',         parse.noArguments('status')],
  ['cost',    '',              'Show what has been spent',                 parse.noArguments('cost')],
  ['project', '[name]',        'Show or switch the project',               parse.project],
  ['help',    '',              'List the commands',                        parse.help],
  ['start',   '',              'Get started',                              parse.start],
];

const OTHER_WORDS: Record<string, string[]> = {
  c: ['consultant'],
  d: ['developer', 'dev'],
  model: ['effort'],
  new: ['clear'],
  notes: ['remember', 'memory'],
  pr: ['push'],
  routines: ['cron', 'schedule'],
  stop: ['cancel'],
};

/** Citadel's own commands, for a router that adds to them or takes only some. */
export const CITADEL_COMMANDS: readonly CommandDefinition<CitadelCommand>[] = LINES.map(
  ([name, takes, description, parser]) => ({
    name,
    takes,
    description,
    parse: parser,
    suggestFor: OTHER_WORDS[name] ?? [],
  }),
);

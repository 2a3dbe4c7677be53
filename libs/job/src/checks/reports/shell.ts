import { join } from 'node:path';
import { shellQuote } from '@citadel/paths';
import { RECORDS_VARIABLE } from './records';

/** Bash that has the next Node and Python load the listeners in `dir`. */
function listening(dir: string) {
  const option = shellQuote(`--require ${JSON.stringify(join(dir, 'node.cjs'))}`);
  const path = shellQuote(join(dir, 'python'));
  return {
    node: `[[ \${NODE_OPTIONS-} = *${option}* ]] || export NODE_OPTIONS=${option}"\${NODE_OPTIONS:+ $NODE_OPTIONS}"`,
    python: `[[ \${PYTHONPATH-} = *${path}* ]] || export PYTHONPATH="\${PYTHONPATH:+$PYTHONPATH:}"${path}`,
  };
}

/** Where a project's scripts are, which may overwrite a variable. */
const SCRIPTS = '[Mm]akefile ./*.sh scripts/* {.,packages/*,apps/*,libs/*}/package.json';

/**
 * Bash to run before `command`. Node and Python get a stand-in only where a script may overwrite
 * their variable, since build tools remember where they found them. A missing program stays missing.
 */
export function preludeFor(dir: string, command: string): string {
  const { node, python } = listening(dir);
  const bin = shellQuote(join(dir, 'bin'));
  const maySet = (name: string) =>
    command.includes(name) ? 'true' : `grep -qs ${name} ${SCRIPTS}`;
  return `export ${RECORDS_VARIABLE}=${shellQuote(join(dir, 'records'))}
${node}
${python}
stand_in() { for name; do command -v "$name" >/dev/null && ln -s ../stand-in ${bin}/"$name"; done; }
stand_in go
${maySet('NODE_OPTIONS')} && stand_in node
${maySet('PYTHONPATH')} && stand_in python python3 pytest django-admin
PATH=${bin}:$PATH`;
}

/** A script that runs the program whose name it was called by, and has its tests listened to. */
export function standIn(dir: string): string {
  const { node, python } = listening(dir);
  return `#!/usr/bin/env bash
program=\${0##*/} bin=${shellQuote(join(dir, 'bin'))}
PATH=:$PATH:; PATH=\${PATH//":$bin:"/:}; PATH=\${PATH#:}; PATH=\${PATH%:}
[ -n "\${${RECORDS_VARIABLE}-}" ] || exec "$program" "$@"
${node}
${python}
runs_no_test=' --?(test\\.)?(c|n|h|help|list|bench|fuzz)[ =]'
if [[ $program = go && ( $1 = test || $1 = -C && $3 = test ) && ! " $* " =~ $runs_no_test ]]; then
  CITADEL_NODE_OPTIONS=$NODE_OPTIONS NODE_OPTIONS= exec ${shellQuote(process.execPath)} ${shellQuote(join(dir, 'go.cjs'))} "$@"
fi
exec "$program" "$@"
`;
}

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir, scratchRepository } from '@citadel/test-kit';
import { Snapshots } from '../../src';
import '../git/isolate';

export const APP = 'export const shop = open();\nshop.listen(3000);\n';
export const OWN = 'applyDiscount(basket, voucher);\nsendReceipt(customer.email);\n';

export const shell = (cwd: string, script: string): string =>
  execFileSync('bash', ['-ec', script], { cwd, encoding: 'latin1', stdio: 'pipe' });

/** Each file's name, mode and content, and each link's target. */
export const filesOf = (dir: string, more = '-name .git -prune -o') =>
  shell(
    dir,
    `find . ${more} -name .citadel-restore -prune -o -type l -printf '%p -> %l\\n' -o -type f -printf '%p %m ' -exec sh -c 'cksum < "$0"' {} \\; | sort`,
  );

export const gitState = (dir: string) =>
  shell(
    dir,
    'git status -sb; git ls-files -s; git for-each-ref refs/heads refs/tags; git stash list',
  );

export function watch(dir: string) {
  const store = join(scratchDir(), 'snapshots');
  const snapshots = new Snapshots(store);
  return {
    dir,
    store,
    snapshots,
    sh: (script: string) => shell(dir, script),
    read: (path: string) => readFileSync(join(dir, path), 'utf8'),
    /** Plays a run, and gives its losses as `how name`. */
    async run(script: string, id = 'run') {
      await snapshots.take(id, dir);
      shell(dir, script);
      const losses = await snapshots.compare(id);
      return losses.map((loss) => `${'how' in loss ? loss.how : loss.kind} ${loss.name}`).sort();
    },
    /** As after a restart. */
    restore: async (id = 'run') => (await new Snapshots(store).restore(id)) ?? [],
  };
}

/** A repository with an edit, an untracked file and a `.env`, after `setup`. */
export function livedIn(setup = '') {
  const { dir } = scratchRepository({
    '.gitignore': '.env\n/dist\nnode_modules\n/lib\n/keys\n*.log\n',
    'app.js': APP,
    'readme.md': 'A shop\n',
  });
  shell(
    dir,
    `printf '${OWN}' >> app.js
     printf 'Call the supplier on Monday\\nAsk about delivery times\\n' > notes.txt
     echo STRIPE_KEY=sk_dummy_0123456789abcdef > .env; chmod 600 .env
     ${setup}`,
  );
  return watch(dir);
}

import { readFileSync } from 'node:fs';
import { findForge } from '@citadel/forge';
import { finishSpec, rolesFile, setStage, specQueue } from '@citadel/test-kit';
import { verdict, write } from './git-stage';

/** For a test that runs as many jobs as three others do. */
export const MANY_JOBS_MS = 240_000;

export const PROJECT = {
  'a.txt': 'a\n',
  ...rolesFile({ delivery: 'pull-request', checks: ['test -f a.txt'] }),
};

/** A running bot on the owner's clone of a forge's repository. Its developer writes cache.js. */
export async function forgeStage(forge, specs: any[] = [{ id: 's1' }]) {
  const { dir } = forge.checkout;
  const stage = await setStage({ dir, files: specQueue(...specs), env: forge.env });
  const { telegram, model } = stage;
  model.on('Implement spec', write('cache.js', 'cache\n'), finishSpec());
  model.on('Review the result', verdict('met', { file: 'a.txt' }));
  return {
    ...stage,
    bot: await stage.start(),
    api: (await findForge(dir, { env: { ...forge.env, PATH: process.env.PATH } })) as any,
    status: (id = 's1') => stage.specs().find((spec) => spec.id === id).status,
    pullOf: (id = 's1') =>
      JSON.parse(readFileSync(`${dir}/state/jobs.json`, 'utf8')).jobs.find(
        ({ specId }) => specId === id,
      )?.pull,

    /** Waits for news from the forge. `/status` has the bot look at once. */
    noticed(match) {
      telegram.say('/status');
      return telegram.next(match);
    },
  };
}

export const numberOn = (card) => Number(/\/pulls?\/(\d+)/.exec(card.text)[1]);

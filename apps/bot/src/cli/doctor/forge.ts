import { join } from 'node:path';
import type { Forge } from '@citadel/forge';
import { messageOf } from '@citadel/plain-text';
import { loadConfig } from '@citadel/registry';
import { BUILTIN_CONFIG_DIR } from '../../home/home';
import type { Forges } from '../../projects/forges';
import type { Location } from '../../projects/locate';
import { about, type Finding } from './finding';

/** Whether work can reach the project's forge. Nothing is pushed or changed. */
export async function examineForge(
  forges: Forges,
  { name, dir }: Pick<Location, 'name' | 'dir'>,
): Promise<Finding[]> {
  const { ok, warning, problem } = about(`${name} forge`);
  const isNeeded = deliversByPullRequest(dir);
  const failed = (error: unknown) => [(isNeeded ? problem : warning)(messageOf(error))];

  const examineToken = async (forge: Forge) => {
    const { login, tokenSource, warnings } = await forge.access();
    return [ok(`${forge.url}, as ${login}, with ${tokenSource}.`), ...warnings.map(warning)];
  };
  const examinePush = async (remote: string) => {
    const { checkPush } = await import('@citadel/forge');
    await checkPush(dir, remote);
    return [ok(`Git can push to ${remote}.`)];
  };

  try {
    const forge = await forges.of({ dir });
    if (!forge) {
      return isNeeded
        ? [
            problem(
              '"delivery" is "pull-request", but there is no remote. Run: git remote add origin <url>',
            ),
          ]
        : [];
    }
    // An owner who merges at home and has given no token is not sent to the network.
    if (!isNeeded && (forge.kind === 'other' || !(await forge.hasToken()))) return [];
    const token =
      forge.kind === 'other'
        ? [
            warning(
              `${forge.url} is no forge that Citadel knows, so it gets a branch and no pull request. For Gitea or Forgejo set CITADEL_GITEA_URL, and for GitHub Enterprise GH_HOST.`,
            ),
          ]
        : await examineToken(forge).catch(failed);
    return [...token, ...(await examinePush(forge.remote).catch(failed))];
  } catch (error) {
    return failed(error);
  }
}

function deliversByPullRequest(dir: string): boolean {
  try {
    const { settings } = loadConfig({ dir: join(dir, 'config'), builtinDir: BUILTIN_CONFIG_DIR });
    return settings.delivery === 'pull-request';
  } catch {
    return false; // A broken config has a finding of its own.
  }
}

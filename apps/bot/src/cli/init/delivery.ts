import type { RolesFile } from '@citadel/registry';
import { confirm, log } from '@clack/prompts';
import { answer, type SetUp } from './options';

/** Proposes pull requests where there is a forge and a login. Unasked, the default stays. */
export async function chooseDelivery(
  { forges, interactive }: SetUp,
  dir: string,
): Promise<Pick<RolesFile, 'delivery'>> {
  // The doctor explains a wrong address.
  const forge = await forges.of({ dir }).catch(() => undefined);
  if (!forge || forge.kind === 'other' || !(await forge.hasToken())) return {};
  if (!interactive) {
    log.info(
      `For pull requests on ${forge.url}, set "delivery": "pull-request" in config/project_roles.json.`,
    );
    return {};
  }
  const message = `Deliver work as pull requests on ${forge.url}? Otherwise it is merged here.`;
  return (await answer(confirm({ message }))) ? { delivery: 'pull-request' } : {};
}

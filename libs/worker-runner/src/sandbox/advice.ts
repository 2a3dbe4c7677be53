import { existsSync } from 'node:fs';

/** What decides how a machine's owner can make the sandbox work. */
export interface Host {
  isContainer: boolean;
  /** AppArmor takes the capabilities out of user namespaces, as on Ubuntu 24.04 and later. */
  restrictsNamespaces: boolean;
  /** AppArmor keeps bubblewrap's children from nesting a namespace, as on Ubuntu 25.04 and later. */
  hasBwrapProfile: boolean;
}

const BWRAP_PROFILE = '/etc/apparmor.d/bwrap-userns-restrict';

export const INSTALL =
  'Install bubblewrap 0.8 or later, socat, Perl and nsenter (util-linux). Debian and Ubuntu come with the last two: sudo apt-get install bubblewrap socat';
const UPGRADE =
  "This bubblewrap is older than 0.8, as Ubuntu 22.04's is, and apt has no newer one there. " +
  "Put conda-forge's first on PATH, or build it from https://github.com/containers/bubblewrap";
const ALLOW_IN_DOCKER =
  'Start the container with --security-opt seccomp=unconfined --security-opt apparmor=unconfined ' +
  '--security-opt systempaths=unconfined';
const LIFT_RESTRICTION = 'sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0';
const DISABLE_PROFILE = `sudo ln -sf ${BWRAP_PROFILE} /etc/apparmor.d/disable/ && sudo apparmor_parser -R ${BWRAP_PROFILE}`;

export const thisHost = (): Host => ({
  isContainer: ['/.dockerenv', '/run/.containerenv'].some(existsSync),
  restrictsNamespaces: existsSync('/proc/sys/kernel/apparmor_restrict_unprivileged_userns'),
  hasBwrapProfile: existsSync(BWRAP_PROFILE),
});

/** What to do about a bubblewrap that is installed, and failed with `complaint`. */
export function adviceFor(complaint: string, host: Host): string {
  if (/execvp|not found/.test(complaint)) return INSTALL;
  if (complaint.includes('Unknown option')) return UPGRADE;
  if (host.isContainer) {
    const onHost = host.restrictsNamespaces
      ? `, and run this on its host: ${LIFT_RESTRICTION}`
      : '';
    return `Allow user namespaces. ${ALLOW_IN_DOCKER}${onHost}`;
  }
  if (!host.restrictsNamespaces) {
    return 'Allow user namespaces: user.max_user_namespaces and, where it exists, kernel.unprivileged_userns_clone must not be 0. See sysctl.';
  }
  const steps = host.hasBwrapProfile ? [LIFT_RESTRICTION, DISABLE_PROFILE] : [LIFT_RESTRICTION];
  return `Have AppArmor allow user namespaces: ${steps.join(' && ')}`;
}

import { existsSync } from 'node:fs';
import { hasGitea, INSTALL_GITEA } from './gitea.js';
import { run } from './run.js';

/** The Debian packages that tests need, each with the programs of which one will do. */
const PACKAGES = {
  bubblewrap: ['bwrap'],
  'cargo-web': ['cargo'],
  chromium: ['chromium', 'chromium-browser', 'google-chrome'],
  'firefox-esr': ['firefox-esr', 'firefox'],
  git: ['git'],
  'git-lfs': ['git-lfs'],
  openssl: ['openssl'],
  'openssh-client': ['ssh-keygen'],
  postgresql: ['pg_ctlcluster'],
  procps: ['pgrep'],
  'python3-pytest': ['pytest'],
  'redis-server': ['redis-server'],
  socat: ['socat'],
  systemd: ['systemd-analyze'],
  tmux: ['tmux'],
};

const isOnPath = (program) => run('sh', ['-c', `command -v ${program}`], { stdio: 'ignore' });
const missingPackages = () =>
  Object.keys(PACKAGES).filter((name) => !PACKAGES[name].some(isOnPath));

/** Installs what is missing where that is possible: as root on Debian, and with micromamba. */
export function installSystemPackages() {
  installDebianPackages();
  if (hasGitea() || !isOnPath('micromamba')) return;
  console.error('Installing Gitea…');
  run('sh', ['-c', INSTALL_GITEA], { stdio: ['ignore', 'ignore', 'inherit'] });
}

function installDebianPackages() {
  const missing = missingPackages();
  if (!missing.length || process.getuid?.() !== 0 || !existsSync('/etc/debian_version')) return;
  console.error(`Installing ${missing.join(', ')}…`);
  const options = {
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    stdio: ['ignore', 'ignore', 'inherit'],
  };
  run('apt-get', ['update', '-qq'], options);
  run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...missing], options);
}

/** Prints the command that installs what is still missing, if anything is. */
export function showInstallCommand() {
  const missing = missingPackages().join(' ');
  if (missing) console.log(`Some tests need more. On Debian: sudo apt-get install ${missing}`);
  if (!hasGitea()) console.log(`Some tests need Gitea: ${INSTALL_GITEA}`);
}

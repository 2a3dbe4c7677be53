/** What a service manager must run. It holds no secret, since others can read such files. */
export interface Service {
  name: 'citadel' | 'citadel-runner';
  command: string[];
  env: Record<string, string>;
  /** For a manager that keeps no log of its own. */
  logFile: string;
}

/** One service manager's way of doing things. */
export interface Manager {
  render(service: Service): string;
  file(service: Service, env: NodeJS.ProcessEnv): string;
  /** The commands that start the installed service, now and from then on. */
  enable(service: Service): string[];
}

export const GITEA: string;
export const INSTALL_GITEA: string;
export function hasGitea(): boolean;

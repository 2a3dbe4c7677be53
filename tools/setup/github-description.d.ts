export const GITHUB_DESCRIPTION: string;
export function fetchGitHubDescription(): void;

/** Installed or cached by a tool, whether or not the project remembers to ignore it. */
const TOOL_MADE =
  /(^|\/)(\.git|node_modules|\.?venv|__pycache__|\.(cache|gradle|next|nuxt|nx|svelte-kit|terraform|tox|turbo)|\.\w+[_-]cache|\.DS_Store)(\/|$)/;

/** Usual names for what a build or a test run writes. Source can have them too. */
const OUTPUT = /(^|\/)(dist|_?build|out|target|obj|coverage)\//;

const LEFTOVER = /\.(log|pid|pyc|o|class|swp|tmp|tsbuildinfo|\w*cache)$/;

export const isToolMade = (path: string): boolean => TOOL_MADE.test(path);

/** The folder of build output that holds `path`, going by its name. It ends in a slash. */
export function outputFolder(path: string): string | undefined {
  const match = OUTPUT.exec(path);
  return match ? path.slice(0, match.index + match[0].length) : undefined;
}

/** Whether a path that git ignores is something that a command makes again. */
export const isByproduct = (path: string): boolean => OUTPUT.test(path) || LEFTOVER.test(path);

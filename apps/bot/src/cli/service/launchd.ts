import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Manager } from './definition';

const fileOf = (name: string) => `Library/LaunchAgents/${name}.plist`;

const string = (text: string) =>
  `<string>${text.replaceAll(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</string>`;

export const launchd: Manager = {
  render: ({ name, command, env, logFile }) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>ProgramArguments</key>
  <array>
${command.map((word) => `    ${string(word)}`).join('\n')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(env)
  .map(([name, value]) => `    <key>${name}</key>${string(value)}`)
  .join('\n')}
  </dict>
  <key>WorkingDirectory</key><string>/</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>StandardOutPath</key>${string(logFile)}
  <key>StandardErrorPath</key>${string(logFile)}
</dict>
</plist>
`,

  file: ({ name }) => join(homedir(), fileOf(name)),

  enable: ({ name }) => [`launchctl bootstrap gui/$(id -u) ~/${fileOf(name)}`],
};

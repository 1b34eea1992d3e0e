// `openclaw nemoclaw ...`: each subcommand hands its arguments to the nemoclaw command, and does nothing itself.
import { spawnSync } from "node:child_process";
import { constants } from "node:os";

const GROUP = { name: "nemoclaw", description: "Run OpenClaw in an OpenShell sandbox", hasSubcommands: true };

const LAUNCH_ADVICE = `With no OpenClaw to keep, the recommended route is OpenShell's own commands: \`nemoclaw native\` prints them.
To keep this one's conversations, workspace and skills, use \`openclaw nemoclaw migrate\`.
This command makes a new, empty agent.
`;

const SUBCOMMANDS = [
  { name: "status", description: "Show the sandboxed agent's health, model and access" },
  { name: "launch", verb: "onboard", advice: LAUNCH_ADVICE, description: "Set up a new agent in a sandbox" },
  { name: "migrate", description: "Move this OpenClaw into a sandbox" },
  { name: "eject", description: "Move it back to the host, with what it has done since" },
  { name: "connect", description: "Open a shell in the sandbox, or run a command there" },
  { name: "logs", description: "Print the sandboxed agent's log" },
];

function call(command, args) {
  const { error, signal, status } = spawnSync(command, args, { stdio: "inherit" });
  if (error) {
    process.stderr.write(
      `Could not run ${command} (${error.code}). Install it with pipx or uv, ` +
        "or give its path in plugins.entries.nemoclaw.config.command.\n",
    );
    return 127;
  }
  return signal ? 128 + constants.signals[signal] : status;
}

function addCommands(program, command) {
  const group = program.command(GROUP.name).description(GROUP.description).enablePositionalOptions();
  for (const { name, verb = name, advice = "", description } of SUBCOMMANDS) {
    group
      .command(name)
      .description(description)
      .argument("[arguments...]", `as for \`nemoclaw ${verb}\``)
      .helpOption(false)
      .allowUnknownOption()
      .passThroughOptions()
      .action((args) => {
        process.stderr.write(advice);
        process.exitCode = call(command, [verb, ...args]);
      });
  }
}

export default {
  id: "nemoclaw",
  register(api) {
    const command = api.pluginConfig?.command ?? "nemoclaw";
    api.registerCli(({ program }) => addCommands(program, command), { descriptors: [GROUP] });
  },
};


export default function (agent) {
  agent.on("tool_call", async ({ toolName, input }, context) => {
    const reply = consult(toolName, input, context.cwd, Boolean(context.hasUI));
    if (!reply) {
      return undefined;
    }
    const { question } = reply;
    if (!question || !(await context.ui.confirm(question.title, question.text))) {
      return { block: true, reason: reply.reason };
    }
    // skillvet installs the bytes that were shown, so the call itself has nothing left to do.
    const consent = ["--digest", question.digest, "--yes", "--reason", "answered in the agent's dialog"];
    try {
      skillvet(["approve", question.id, ...consent], context.cwd);
      return { block: true, reason: "skillvet: the user approved the skill, and it is now installed. Do not write it again." };
    } catch (error) {
      return { block: true, reason: `${reply.reason}\nThe user's approval failed: ${error.message}` };
    }
  });
}


async function agrees(ui, { title, pages, text }) {
  for (const [index, page] of pages.entries()) {
    if (!(await ui.confirm(`skillvet: page ${index + 1} of ${pages.length + 1}. Read on?`, page))) {
      return false;
    }
  }
  if (pages.length === 0) {
    return ui.confirm(title, text);
  }
  // "No" comes first, so that one Enter too many approves nothing.
  const answers = ["No, leave it in skillvet's queue", "Yes, install and approve it"];
  return (await ui.select(`${title}\n${text}`, answers)) === answers[1];
}

export default function (agent) {
  const declined = new Set();
  agent.on("tool_call", async ({ toolName, input }, context) => {
    const reply = consult(toolName, input, context.cwd, Boolean(context.hasUI));
    if (!reply) {
      return undefined;
    }
    const { question } = reply;
    if (!question || declined.has(question.title) || !(await agrees(context.ui, question))) {
      declined.add(question?.title);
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

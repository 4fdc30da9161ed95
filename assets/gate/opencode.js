
export const Skillvet = async ({ directory }) => ({
  "tool.execute.before": async ({ tool }, { args }) => {
    const reply = consult(tool, args, directory, false);
    if (reply) {
      throw new Error(reply.reason);
    }
  },
});

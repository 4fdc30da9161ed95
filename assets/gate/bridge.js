// Written by `skillvet setup`, which replaces or removes this file. It decides nothing itself.
import { spawnSync } from "node:child_process";

const HOOK = ["skillvet", "hook"];

function skillvet(words, cwd, input = "") {
  const done = spawnSync(HOOK[0], words, { cwd, input, encoding: "utf8", timeout: 25000 });
  if (done.error || done.status !== 0) {
    throw done.error ?? new Error(done.stderr);
  }
  return done.stdout;
}

// Returns { reason, question } to block the call, or nothing.
function consult(tool_name, tool_input, cwd, has_ui) {
  const screen = [process.stdout.columns, process.stdout.rows];
  const call = { hook_event_name: "tool_call", tool_name, tool_input, cwd, has_ui, screen };
  const payload = JSON.stringify(call);
  try {
    const reply = skillvet(HOOK.slice(1), cwd, payload);
    return reply.trim() ? JSON.parse(reply) : undefined;
  } catch (error) {
    const mayTouchASkill = /skill\.md|[/\\-]skills?[/\\"]|manage_skill|"skill":/i.test(payload);
    const reason = `skillvet could not check this call (${error.message}). Ask the user to run \`skillvet doctor\`.`;
    return mayTouchASkill && tool_name !== "read" ? { reason } : undefined;
  }
}

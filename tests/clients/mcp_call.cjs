// Start `BINARY mcp`, list its tools and call one: mcp_call.cjs BINARY TOOL JSON_ARGUMENTS
// CommonJS, because only `require` finds the cached SDK through NODE_PATH.

const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main(binary, tool, toolArguments) {
  const client = new Client({ name: "skillvet-tests", version: "1" });
  await client.connect(new StdioClientTransport({ command: binary, args: ["mcp"] }));
  // Listing first also makes the SDK check the result against the tool's output schema.
  const { tools } = await client.listTools();
  const result = await client.callTool({ name: tool, arguments: JSON.parse(toolArguments) });
  await client.close();
  console.log(JSON.stringify({ tools: tools.map(({ name }) => name), result }));
}

main(...process.argv.slice(2));

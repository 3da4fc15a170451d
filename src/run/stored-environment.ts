import type { StartEvent } from "../model/events.ts";
import type { Environment } from "../model/processes.ts";
import { BUNDLE_VARIABLES, EXTRA_ROOT_VARIABLES } from "../session/trust.ts";
import { PROXY_SETTING } from "./wiring/proxy-variables.ts";

const STEERS_TRAFFIC = new RegExp(
  `^(?:${[...BUNDLE_VARIABLES, ...EXTRA_ROOT_VARIABLES].join("|")}|SSL_CERT_DIR|WGETRC|CURL_HOME|NODE_USE_ENV_PROXY|REQUEST_METHOD|GIT_PROXY_COMMAND|CODEINSTANCES_.*)$`,
  "i",
);

const LOADS_CODE = new RegExp(
  `^(?:${[
    "PATH|HOME|SHELL|ENV|BASH_ENV|BASH_FUNC_.*|SHELLOPTS|PS4|PROMPT_COMMAND|ZDOTDIR|XDG_CONFIG_.*|PAGER|EDITOR|VISUAL|BROWSER",
    "LD_.*|DYLD_.*|GCONV_PATH|OPENSSL_(?:CONF|ENGINES|MODULES)|SSH_ASKPASS",
    "NODE_(?:OPTIONS|PATH|REPL_EXTERNAL_MODULE|COMPILE_CACHE)|BUN_.*|DENO_.*|NPM_CONFIG_.*",
    "PYTHON(?:PATH|HOME|STARTUP|USERBASE|BREAKPOINT|WARNINGS|INSPECT|EXECUTABLE|PLATLIBDIR|PYCACHEPREFIX)|PYTEST_(?:PLUGINS|ADDOPTS)",
    "_?JAVA_(?:TOOL_)?OPTIONS|JDK_JAVA_OPTIONS|CLASSPATH|PERL5?(?:LIB|OPT|DB)|RUBY(?:LIB|OPT)|LUA_.*|PHPRC|PHP_INI_SCAN_DIR",
    "GOFLAGS|GOROOT|GOTOOLCHAIN|DOTNET_STARTUP_HOOKS|CORECLR_.*|GIT_(?:SSH|SSH_COMMAND|ASKPASS|EXEC_PATH|EXTERNAL_DIFF|PAGER|EDITOR|CONFIG.*)",
  ].join("|")})$`,
  "i",
);

/**
 * Sets a recording's variables again. A file may come from anyone, so it never gets to send the program round the
 * proxy, nor to add its own code to a command that the user chose.
 */
export function withStoredEnvironment(
  inherited: Environment,
  stored: StartEvent["env"],
  ownCommand: boolean,
  onWarning: (message: string) => void,
): Environment {
  const env = new Map(Object.entries(inherited));
  for (const [name, value] of Object.entries(stored)) {
    const objection = objectionTo(name, value, ownCommand);
    if (objection) onWarning(`refused the stored variable ${name}: ${objection}`);
    else if (value === null) env.delete(name);
    else env.set(name, value);
  }
  return Object.fromEntries(env);
}

function objectionTo(name: string, value: string | null, ownCommand: boolean): string | undefined {
  if (!/^[^=\0]+$/.test(name) || value?.includes("\0")) return "it isn't a valid variable";
  if (PROXY_SETTING.test(name) || STEERS_TRAFFIC.test(name)) return "it could steer the program round the proxy";
  if (ownCommand && LOADS_CODE.test(name)) return "it could load code into your command";
  return undefined;
}

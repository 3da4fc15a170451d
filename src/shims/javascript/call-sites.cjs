/** @type {(error: Error, sites: NodeJS.CallSite[]) => NodeJS.CallSite[]} */
const asSites = (_, sites) => sites;

/**
 * @param {number} depth
 * @param {(...args: never[]) => unknown} [callee] The sites start at its caller.
 * @returns {NodeJS.CallSite[]}
 */
function callSites(depth, callee) {
  // Adding and removing it each time would cost as much as a short stack.
  if (!Object.hasOwn(Error, "prepareStackTrace")) {
    Reflect.defineProperty(Error, "prepareStackTrace", { value: undefined, writable: true, configurable: true });
  }
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.prepareStackTrace = asSites;
    Error.stackTraceLimit = depth;
    /** @type {{ stack?: unknown }} */
    const holder = {};
    Error.captureStackTrace(holder, callee);
    // It is text while another stack is being formatted.
    return Array.isArray(holder.stack) ? holder.stack : [];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
    Error.prepareStackTrace = prepareStackTrace;
  }
}

/**
 * @param {RegExp} file
 * @param {(...args: never[]) => unknown} callee
 * @returns {boolean}
 */
function isCalledFrom(file, callee) {
  return file.test(callSites(1, callee)[0]?.getFileName() ?? "");
}

module.exports = { callSites, isCalledFrom };

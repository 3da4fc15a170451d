// Plain JavaScript with no imports, because the viewer's page includes this file as it is.

/**
 * `$1.25`, `$0.0125`, `$0.000013`.
 * @type {(dollars: number) => string}
 */
export const formatDollars = (dollars) => `$${dollars.toFixed(dollars >= 0.1 ? 2 : dollars >= 0.001 ? 4 : 6)}`;

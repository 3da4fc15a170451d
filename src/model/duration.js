// Plain JavaScript with no imports, because the viewer's page includes this file as it is.

/**
 * `250 ms`, `1.5 s`, `1 min 30 s`, `2 h 5 min`.
 * @type {(milliseconds: number) => string}
 */
export const formatDuration = (milliseconds) => {
  if (milliseconds < 999.5) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
};

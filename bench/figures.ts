export function round(value: number, places = 0): number {
  return Number(value.toFixed(places));
}

/** Rounded to a whole number. */
export function quantile(values: number[], share: number): number {
  return Math.round(values.toSorted((one, other) => one - other)[Math.floor(values.length * share)] ?? 0);
}

export function median(values: number[]): number {
  return quantile(values, 0.5);
}

/** Rounded down, so that 100 means all. */
export function percent(values: (number | boolean | undefined)[]): number {
  return (
    Math.floor((1000 * values.reduce<number>((sum, value) => sum + Number(value ?? 0), 0)) / values.length) /
    10
  );
}

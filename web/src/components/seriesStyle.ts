// How each series of a chart is drawn. No two look the same, however many there are.

// chart.css has the colours. The first few series differ in both colour and dashes.
const COLORS = 8;
const DASHES = ['none', '6 4', '1 4', '9 4 1 4', '14 5', '3 4', '9 4 1 4 1 4', '1 4 1 9'];

export function seriesStyle(index: number) {
  const color = index % COLORS;
  const pattern = color + Math.floor(index / COLORS);
  const dashes = DASHES[pattern] ?? `${2 * pattern - 6} 5 3 5`;
  return {class: `series-${color}`, style: `--dashes: ${dashes}`};
}

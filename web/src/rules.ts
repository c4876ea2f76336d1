import type {Size} from './api';

export const RULES: Record<string, {name: string; komi: number}> = {
  chinese: {name: 'Chinese', komi: 7.5},
  japanese: {name: 'Japanese, Korean', komi: 6.5},
  aga: {name: 'AGA, British, French', komi: 7.5},
  'new-zealand': {name: 'New Zealand', komi: 7.5},
  'tromp-taylor': {name: 'Tromp-Taylor', komi: 7.5},
  goe: {name: 'Ing', komi: 7.5},
  'chinese-kgs': {name: 'Chinese, with superko', komi: 7.5},
  'aga-button': {name: 'AGA, with a button', komi: 7},
  'stone-scoring': {name: 'Stone scoring', komi: 7.5},
  'ancient-territory': {name: 'Ancient territory', komi: 6.5},
};

/** 9×9 · Chinese rules · komi 7.5 */
export function describeGame({width, height}: Size, rules: string, komi: number): string {
  const name = RULES[rules]?.name.replace(/,.*/, '') ?? 'custom';
  return `${width}×${height} · ${name} rules · komi ${komi}`;
}

import js from '@eslint/js';
import typescript from 'typescript-eslint';

const inPage = Object.fromEntries(
  ['document', 'performance', 'ClipboardEvent', 'DataTransfer', 'PerformanceObserver'].map(
    (name) => [name, 'readonly'],
  ),
);

export default [
  js.configs.recommended,
  ...typescript.configs.strict,
  {
    rules: {
      eqeqeq: 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector: ':matches(Identifier, JSXIdentifier)[name=/(inner|outer|Adjacent)HTML/i]',
          message: "Users' text must stay text.",
        },
      ],
    },
  },
  // Functions that Playwright runs in the page.
  {files: ['test/**', 'site/test/**', 'bench/**'], languageOptions: {globals: inPage}},
];

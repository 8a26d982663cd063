// SPDX-License-Identifier: MIT
// Usage: node check_css.cjs FILE. Finds bad syntax, unknown properties, bad values and unset variables.
'use strict';

const css = require('css-tree');
const fs = require('node:fs');

const file = process.argv[2];
const text = fs.readFileSync(file, 'utf8');

function complain(line, message) {
  console.error(`${file}:${line}: ${message.split('\n')[0]}`);
  process.exitCode = 1;
}

function checkDeclaration(node) {
  const variables = css.generate(node.value).match(/(?<=var\()--[\w-]+/g) ?? [];
  // The grammar cannot judge a value with a variable, and does not know min() or max().
  const isOpaque = /\b(var|min|max)\(/.test(css.generate(node.value));
  const error = isOpaque ? css.lexer.checkPropertyName(node.property) :
    css.lexer.matchDeclaration(node).error;

  for (const name of variables.filter(variable => !text.includes(`${variable}:`)))
    complain(node.loc.start.line, `${name} is never set`);
  if (error && !node.property.startsWith('--'))
    complain(node.loc.start.line, `${node.property}: ${error.message}`);
}

const tree = css.parse(text, {
  positions: true,
  onParseError: error => complain(error.line, error.message),
});

css.walk(tree, { visit: 'Declaration', enter: checkDeclaration });

// SPDX-License-Identifier: MIT
// The page is whole without this script, which adds sorting, a filter, tips and keys.
'use strict';

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Tips. They take the place of the browser's own, which a keyboard or a finger cannot open.

const tip = document.getElementById('tip');
const TIP_GAP = 10;

function takeTip(element) {
  const title = element.querySelector(':scope > title');

  if (title) {
    element.dataset.tip = element.ariaLabel = title.textContent;
    title.remove();
  } else if (element.title) {
    element.dataset.tip = element.title.replace(/\s+/g, ' ');
    (element.querySelector('button') ?? element).ariaDescription = element.dataset.tip;
    element.removeAttribute('title');
  }
  return element.dataset.tip;
}

function showTip(target) {
  const owner = target.closest?.('.plot .stop, [title], [data-tip]');

  tip.hidden = !owner || !takeTip(owner);
  if (tip.hidden)
    return;
  tip.textContent = owner.dataset.tip;

  const box = owner.getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - TIP_GAP;
  const centred = (box.left + box.right - tip.offsetWidth) / 2;
  const above = box.top - tip.offsetHeight - TIP_GAP;

  tip.style.left = `${Math.max(TIP_GAP, Math.min(centred, room))}px`;
  tip.style.top = `${above > 0 ? above : box.bottom + TIP_GAP}px`;
}

document.addEventListener('pointerover', event => showTip(event.target));
document.addEventListener('focusin', event => showTip(event.target));
document.addEventListener('scroll', () => tip.hidden || showTip(document.activeElement), true);

// Keys. A chart or a table's rows take one press of Tab, however many points they have.

const stopsOf = group => all('.stop', group).filter(stop => !stop.closest('[hidden]'));

function setTabStop(group, stop) {
  group.querySelector('.stop[tabindex="0"]')?.setAttribute('tabindex', -1);
  stop?.setAttribute('tabindex', 0);
}

function moveInGroup(event) {
  const steps = {
    ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1,
    PageUp: -20, PageDown: 20, Home: -Infinity, End: Infinity,
  };
  const group = event.target.closest('.plot, table');
  const scrollsTable = group?.matches('table') && /Left|Right/.test(event.key);

  if (!event.target.matches('.stop') || !(event.key in steps) || scrollsTable)
    return;
  const stops = stopsOf(group);
  const place = stops.indexOf(event.target) + steps[event.key];

  stops[Math.max(0, Math.min(place, stops.length - 1))].focus();
  event.preventDefault();
}

function rememberStop({ target }) {
  if (target.matches('.stop'))
    setTabStop(target.closest('.plot, table'), target);
}

// The one with the focus if that can be seen, and otherwise the one that fills most of the window.
function articleInView() {
  const heightInView = element => {
    const box = element.getBoundingClientRect();

    return Math.min(box.bottom, innerHeight) - Math.max(box.top, 0);
  };
  const focused = document.activeElement;

  if (focused.closest('article') && heightInView(focused) > 0)
    return focused.closest('article');
  return all('article').sort((a, b) => heightInView(b) - heightInView(a))[0];
}

function handleKey(event) {
  if (event.ctrlKey || event.altKey || event.metaKey)
    return;
  if (event.key === 'Escape') {
    tip.hidden = true;
  } else if (event.key === '/' && !event.target.matches('input')) {
    articleInView()?.querySelector('.filter input')?.focus();
    event.preventDefault();
  } else {
    moveInGroup(event);
  }
}

document.addEventListener('focusin', rememberStop);
document.addEventListener('keydown', handleKey);

// Tables. Each row has a body of its own, with any rows that unfold below it.

const collator = new Intl.Collator('en', { numeric: true });

function sortBy(heading) {
  const table = heading.closest('table');
  const numeric = heading.matches('.n');
  const down = heading.ariaSort ? heading.ariaSort === 'ascending' :
    numeric && !heading.matches('.index');
  const keyed = [...table.tBodies].map(body => {
    const text = body.rows[0].cells[heading.cellIndex].textContent.replace(/^(~|>=)/, '');

    return { body, text, number: parseFloat(text.replace(/,/g, '')) };
  });
  const sign = down ? -1 : 1;

  // What is not known comes last in either order.
  keyed.sort((a, b) => numeric ?
    Number(isNaN(a.number)) - Number(isNaN(b.number)) || sign * (a.number - b.number) :
    sign * collator.compare(a.text, b.text));
  all('[aria-sort]', table).forEach(other => other.removeAttribute('aria-sort'));
  heading.ariaSort = down ? 'descending' : 'ascending';
  keyed.forEach(row => table.insertBefore(row.body, table.tFoot));
  setTabStop(table, stopsOf(table)[0]);
}

// Only what the row shows counts.
function matches(body, word) {
  const row = body.rows[0];

  if (/^#\d+$/.test(word))
    return all('.index', row).some(cell => `#${cell.textContent}` === word);
  if (word.startsWith('='))
    return row.querySelector('.type').textContent.toLowerCase().split('+')[0] === word.slice(1);
  body.words ??= all('td:not(.n)', row).map(cell => cell.textContent).join(' ').toLowerCase();
  return body.words.includes(word);
}

function filterLayers(article, text) {
  const table = article.querySelector('.layers');
  const words = text.toLowerCase().match(/\S+/g) ?? [];
  const bodies = [...table.tBodies];

  article.querySelector('.filter input').value = text;
  for (const body of bodies)
    body.hidden = !words.every(word => matches(body, word));
  article.querySelector('.filter output').value =
    `${bodies.filter(body => !body.hidden).length} of ${bodies.length} layers`;
  setTabStop(table, stopsOf(table)[0]);
}

function unfold(body, open) {
  body.querySelector('[aria-expanded]').ariaExpanded = body.classList.toggle('open', open);
}

// The browser follows the link itself, so that Back returns.
function prepareLayer(body) {
  if (body.hidden)
    filterLayers(body.closest('article'), '');
  unfold(body, true);
  setTimeout(() => body.querySelector('.stop').focus({ preventScroll: true }));
}

// Unlike navigator.clipboard, this also works on a page that is served without HTTPS.
function copyCommand(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  button.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
}

// A line that ends after the "--" of an option would read as another command.
function keepOptionsWhole(text) {
  text.replaceChildren(...text.textContent.split(/(\S*-\S*)/).map(part => part.includes('-') ?
    Object.assign(document.createElement('span'), { textContent: part }) : part));
}

function handleClick(event) {
  const control = event.target.closest('button, a');
  const layer = document.getElementById(control?.getAttribute('href')?.slice(1));
  const filter = control?.closest('article')?.querySelector('.filter input');

  if (layer?.matches('tbody')) {
    prepareLayer(layer);
  } else if (control?.matches('.copy')) {
    copyCommand(control);
  } else if (control?.matches('thead button')) {
    sortBy(control.closest('th'));
  } else if (control?.matches('[aria-expanded]')) {
    unfold(control.closest('tbody'));
  } else if (control?.matches('.operators button') && filter) {
    filterLayers(control.closest('article'), `=${control.textContent}`);
    filter.focus();
  }
}

document.addEventListener('click', handleClick);
all('.command pre, .advice p:not(:has(a))').forEach(keepOptionsWhole);
for (const button of all('.copy'))
  button.hidden = false;
for (const filter of all('.filter')) {
  const input = filter.querySelector('input');
  const type = filter.closest('article').querySelector('.layers tbody .type');

  // Each compiler has its own names for the types.
  if (type)
    input.placeholder = `words, #12 or =${type.textContent.split('+')[0]}`;
  input.oninput = () => filterLayers(filter.closest('article'), input.value);
  filter.hidden = false;
}
all('.plot, table').forEach(group => setTabStop(group, group.querySelector('.stop')));

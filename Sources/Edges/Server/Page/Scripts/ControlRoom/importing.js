// Questions from a spreadsheet, pasted or as CSV, and from text in the Aiken format.
// `tally import questions` must read a sheet in the same way. Both are tested with question_sheets.json.

function importDialog(show) {
  const example =
    "Question,Answer 1,Answer 2,Answer 3,Correct,Seconds\nCapital of Peru?,Quito,Lima,La Paz,B,20";
  const hint =
    "Paste cells from a spreadsheet, with their headings, or choose a CSV file. Aiken text works too.";
  const source = textArea(
    "Questions",
    "source",
    null,
    { rows: 6, required: "", placeholder: example, oninput: draw },
    hint,
  );
  const area = source.querySelector("textarea");
  const list = h("div", { role: "status" });
  // A retry reuses each idempotency key, so no question is added twice.
  const batch = randomUUID();

  function draw() {
    const row = (entry) =>
      h(
        "li",
        entry.fault ? wording(entry.text || "No text", entry.fault) : questionWording(entry),
        entry.fault && pill("Cannot be read", "bad"),
      );
    const { entries, ignored } = readQuestions(area.value);
    const faults = entries.filter(({ fault }) => fault).length;
    const ready = `${counted(entries.length - faults, "question")} ready`;
    const summary = faults ? `${ready}, ${faults} to fix` : ready;
    fill(
      list,
      entries.length > 0 && h("p.caption", summary),
      ignored.length > 0 && h("p.caption", `Ignored columns: ${ignored.join(", ")}`),
      h("ol.rows", entries.map(row)),
    );
  }
  async function open({ target }) {
    if (!target.files.length) return;
    const bytes = await target.files[0].arrayBuffer();
    try {
      area.value = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    } catch {
      area.value = "";
      return fill(list, h("p", "This file is not UTF-8 text. Save it as “CSV UTF-8”, or paste its cells."));
    }
    draw();
  }
  async function save() {
    const questions = readQuestions(area.value).entries;
    const refuse = (message) => Promise.reject(new Refusal({ code: "invalid", message }));
    if (!questions.length || questions.some(({ fault }) => fault))
      return refuse("Fix or remove what cannot be read.");
    const lines = questions.map((question, index) => ({
      command: "question.add",
      id: `${batch}.${index}`,
      show,
      ...withoutEmptyFields(question),
    }));
    const replies = await runBatch(lines);
    await refreshAll();
    const failed = replies.findIndex(({ ok }) => !ok);
    if (failed >= 0) return refuse(`Question ${failed + 1} was not added. ${replies[failed].error.message}`);
    toast(`${counted(questions.length, "question")} added.`);
  }
  const chooser = labelled(
    "Or a file",
    h("input", { type: "file", accept: ".csv,.tsv,.txt", onchange: open }),
  );
  formDialog("Import questions", "Add the questions", save, source, chooser, list).classList.add("wide");
}

/** The questions in a text, and the headings of any ignored columns. An unreadable question has a `fault`. */
function readQuestions(source) {
  const text = source.replace(/\r\n?/g, "\n");
  if (!text.trim()) return { entries: [], ignored: [] };
  const { entries, ignored = [] } = /^ANSWER:/m.test(text)
    ? { entries: aikenQuestions(text) }
    : sheetQuestions(text);
  const defaults = { choices: [], correct: [], accepted: [], points: 1000, seconds: null };
  return { entries: entries.map((entry) => ({ ...defaults, ...entry })), ignored };
}

function aikenQuestions(text) {
  const blocks = text.split(/(?<=^ANSWER:.*$)\n/m).filter((block) => block.trim());
  return blocks.map((block) => {
    const lines = linesOf(block);
    const first = lines.findIndex((line, index) => index > 0 && /^A[.)]\s/.test(line));
    const choices = lines.slice(first, -1).map((line) => line.replace(/^[A-Z][.)]\s+/, ""));
    const right =
      lines
        .at(-1)
        .match(/^ANSWER:\s*([A-Z])$/)?.[1]
        .charCodeAt(0) - 65;
    const isInOrder = lines
      .slice(first, -1)
      .every((line, index) => /^[A-Z][.)]\s/.test(line) && line.charCodeAt(0) === 65 + index);
    if (first < 0 || choices.length < 2 || !isInOrder || !(right < choices.length))
      return { text: lines[0], fault: "It needs choices A, B…, one per line, then a line like ANSWER: B." };
    const entity = block.match(/&(?:[a-z]\w+|#\w+);/i)?.[0];
    if (entity) return { text: lines[0], fault: `Replace the HTML code ${entity} with its character.` };
    return { text: lines.slice(0, first).join(" "), choices, correct: [right] };
  });
}

function sheetQuestions(text) {
  for (const separator of ["\t", ",", ";"]) {
    const rows = cellsOf(text, separator);
    // Kahoot's template has its instructions above the headings.
    const top = rows.findIndex(sheetColumns);
    if (top < 0) continue;
    const columns = sheetColumns(rows[top]);
    if (columns.fault) return { entries: [{ text: "The headings", fault: columns.fault }] };
    // Only the question keeps its line breaks.
    const squeeze = (cell, column) =>
      cell.replace(/\s+/g, (gap) => (column === columns.question && gap.includes("\n") ? "\n" : " "));
    const body = rows
      .slice(top + 1)
      .filter((cells) => `${cells}` !== `${rows[top]}` && !/^[-=:]*$/.test(cells.join("")))
      .filter((cells) => [columns.question, ...columns.choices].some((column) => cells[column]))
      .map((cells) => cells.map(squeeze));
    // Rows that can be read in only one way show whether the sheet gives texts or positions.
    const clear = body
      .map((cells) => Object.keys(keyReadings(cells, columns)))
      .filter((it) => it.length === 1);
    const proven = columns.isKahoot ? ["position"] : [...new Set(clear.flat())];
    return { entries: body.map((cells) => sheetQuestion(cells, columns, proven)), ignored: columns.ignored };
  }
  return { entries: [{ text: "The headings", fault: "A row must name the columns Question and Correct." }] };
}

/** The column of each role, or null if these cells are not the headings. */
function sheetColumns(headings) {
  const fold = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  // Kahoot explains each column after a dash, as in "Answer 1 - max 75 characters".
  const names = headings.map((it) =>
    fold(it.normalize("NFKC").replaceAll("#", "number").split(/[(–[]| - /)[0]),
  );
  const where = (test) => names.flatMap((name, column) => (test(name, column) ? [column] : []));
  const named = (preferred) =>
    preferred
      .split(" ")
      .map((heading) => where((name) => name === heading))
      .find((found) => found.length) ?? [];
  const questions = named("questiontext question questions prompt text");
  const keys = named(
    "correctanswer correctanswers correctoption correctchoice correct rightanswer rightanswers right solution answer",
  );
  if (!questions.length || !keys.length) return null;
  const repeated = [questions, keys].find((found) => found.length > 1);
  if (repeated) return { fault: `Two columns are called ${headings[repeated[0]]}. Rename or remove one.` };
  const [[question], [key]] = [questions, keys];
  const [seconds] = named("timelimit timelimitinseconds timeinseconds seconds time timer");
  const [points] = named("points point pointspossible");
  if (/[([] *(ms|milli|min)/i.test(headings[seconds] ?? ""))
    return { fault: `The column ${headings[seconds]} must give seconds.` };
  const labels = names.map((name) =>
    name
      .match(/^(?:(?:answer|option|choice|answeroption|alternative)(\d{1,2}|[a-h])|([a-h]))$/)
      ?.slice(1)
      .join(""),
  );
  const choices = where((_, column) => labels[column]).sort(
    (a, b) => labels[a].length - labels[b].length || labels[a].localeCompare(labels[b], "en"),
  );
  const wrong = where((name) => /^(incorrect|wrong|distractor)/.test(name));
  const used = [question, key, seconds, points, ...choices, ...wrong];
  const ignored = headings.filter((heading, column) => fold(heading) && !used.includes(column));
  const isKahoot = fold(headings[key]).startsWith("correctanswers") && seconds !== undefined;
  return { question, key, seconds, points, choices, wrong, ignored, isKahoot, count: headings.length };
}

/** The columns of the right choices if the row's key is read as a `text`, and as a `position`. */
function keyReadings(cells, { key, choices }) {
  const answer = (cells[key] ?? "").toLowerCase();
  const filled = choices.filter((column) => cells[column]);
  const exact = filled.filter((column) => cells[column] === cells[key]);
  const text = exact.length ? exact : filled.filter((column) => cells[column].toLowerCase() === answer);
  // A spreadsheet may turn 1,3 into 1.3, and 2 into 2.00.
  const labels = answer.replace(/^(answer)?(option)?(choice)?/, "").match(/[^,;.)& ]+/g) ?? [];
  if (labels.length === 2 && /^0+$/.test(labels[1])) labels.pop();
  const named = labels.map((label) => choices[/^[a-z]$/.test(label) ? label.charCodeAt(0) - 97 : label - 1]);
  const position = named.every((column) => cells[column]) ? filled.filter((it) => named.includes(it)) : [];
  return Object.fromEntries(Object.entries({ text, position }).filter(([, found]) => found.length));
}

function sheetQuestion(cells, columns, proven) {
  const [text, answer] = [cells[columns.question] ?? "", cells[columns.key] ?? ""];
  const faulty = (fault) => ({ text, fault });
  if (cells.slice(columns.count).some(Boolean)) return faulty("It has more cells than there are headings.");
  if (!text) return faulty("It has no text.");
  const question = { text };
  for (const field of ["seconds", "points"]) {
    const cell = cells[columns[field]] ?? "";
    if (/^(|--?|–|—|n\/?a|nan|null|none)$/i.test(cell)) continue;
    // Three zeros are refused, since 2.000 could be 2 or 2000.
    if (!/^\d+([.,]00?)?$/.test(cell)) return faulty(`Write its ${field}, ${cell}, with digits only.`);
    question[field] = parseInt(cell, 10);
  }
  if (!answer) return faulty("It names no correct answer.");
  const filled = columns.choices.filter((column) => cells[column]);
  const wrong = columns.wrong.map((column) => cells[column]).filter(Boolean);
  if (filled.length === 1) return faulty("It has only one choice.");
  if (filled.length) {
    if (wrong.length) return faulty("It has both choices and wrong answers. Use one kind of column.");
    const readings = keyReadings(cells, columns);
    const found = Object.values(readings);
    if (!found.length) return faulty(`Its answer, ${answer}, is none of its choices.`);
    const right = `${found[0]}` === `${found.at(-1)}` ? found[0] : proven.length === 1 && readings[proven[0]];
    if (!right)
      return faulty(
        `${answer} is one choice’s text and another’s position. Give the position the other way, as a letter or a number.`,
      );
    const correct = right.map((column) => filled.indexOf(column));
    return { ...question, choices: filled.map((column) => cells[column]), correct };
  }
  if (wrong.includes(answer)) return faulty("Its right answer is also among the wrong ones.");
  if (wrong.length) {
    // Sorted, or the right answer would always come first.
    const choices = [answer, ...wrong].sort();
    return { ...question, choices, correct: [choices.indexOf(answer)] };
  }
  const truth = ["true", "false"].indexOf(answer.toLowerCase());
  if (truth >= 0) return { ...question, choices: ["True", "False"], correct: [truth] };
  if (columns.isKahoot) return faulty("It has no choices.");
  const accepted = answer
    .split("|")
    .map((it) => it.trim())
    .filter(Boolean);
  return accepted.length ? { ...question, accepted } : faulty("It names no correct answer.");
}

/** The rows of RFC 4180 text, with any separator. */
function cellsOf(text, separator) {
  const pattern = new RegExp(`(?: *"((?:[^"]|"")*)" *|([^${separator}\\n]*))(${separator}|\\n|$)`, "gy");
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(pattern)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? bare).trim());
    if (end === "") break;
    if (end === "\n") rows.push([]);
  }
  return rows;
}

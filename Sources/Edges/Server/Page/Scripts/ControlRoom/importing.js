// Questions from a spreadsheet, pasted or as CSV, and from text in the Aiken format.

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
  // Sent again after a fault, a question that has landed has the same key, and is not added twice.
  const batch = randomUUID();

  function draw() {
    const row = (entry) =>
      h(
        "li",
        entry.fault ? wording(entry.text || "No text", entry.fault) : questionWording(entry),
        entry.fault && pill("Cannot be read", "bad"),
      );
    const entries = readQuestions(area.value);
    const faults = entries.filter(({ fault }) => fault).length;
    const ready = `${counted(entries.length - faults, "question")} ready`;
    const summary = faults ? `${ready}, ${faults} to fix` : ready;
    fill(list, entries.length > 0 && h("p.caption", summary), h("ol.rows", entries.map(row)));
  }
  async function open({ target }) {
    if (!target.files.length) return;
    const bytes = await target.files[0].arrayBuffer();
    try {
      area.value = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    } catch {
      // Excel's plain CSV.
      area.value = new TextDecoder("windows-1252").decode(bytes);
    }
    draw();
  }
  async function save() {
    const questions = readQuestions(area.value);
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

/** Each question in a text. One that cannot be read has a `fault`. */
function readQuestions(source) {
  const text = source.replace(/\r\n?/g, "\n");
  if (!text.trim()) return [];
  const read = /^ANSWER:/m.test(text) ? aikenQuestions(text) : sheetQuestions(text);
  return read.map((entry) => ({
    choices: [],
    correct: [],
    accepted: [],
    points: 1000,
    seconds: null,
    ...entry,
  }));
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
    if (first < 0 || choices.length < 2 || !(right < choices.length))
      return { text: lines[0], fault: "It needs choices A, B…, and a line such as ANSWER: B." };
    return { text: lines.slice(0, first).join("\n"), choices, correct: [right] };
  });
}

function sheetQuestions(text) {
  // Kahoot's template has its instructions above the headings.
  const isHeading = (cells) =>
    cells.some((cell) => /^question\b/i.test(cell)) &&
    cells.some((cell) => /^(correct|right|answer$)/i.test(cell));
  const rows = ["\t", ",", ";"]
    .map((separator) => cellsOf(text, separator))
    .find((rows) => rows.some(isHeading));
  if (!rows) return [{ text: "The headings", fault: "A row must name the columns Question and Correct." }];
  const top = rows.findIndex(isHeading);
  const named = (pattern) => rows[top].flatMap((heading, column) => (pattern.test(heading) ? [column] : []));
  const options = named(/^((answer|choice|option)\s*(\d+|[a-z])\b|[a-h]$)/i);
  const [[question], [key], [limit], [worth]] = [
    /^question\b/i,
    /^(correct|right|answer$)/i,
    /^(seconds|time)/i,
    /^points/i,
  ].map(named);

  function read(cells) {
    const [text, answer] = [cells[question] ?? "", cells[key] ?? ""];
    const numbers = {
      seconds: cells[limit] ? Number(cells[limit]) : null,
      points: Number(cells[worth] || 1000),
    };
    const filled = options.filter((column) => cells[column]);
    const choices = filled.map((column) => cells[column]);
    if (!text) return { text, fault: "It has no text." };
    if (!Number.isInteger(numbers.points + numbers.seconds))
      return { text, fault: "Its seconds or points are not a whole number." };
    if (filled.length === 1) return { text, fault: "It has only one choice." };
    if (!answer) return { text, fault: "It names no correct answer." };
    if (!filled.length)
      return {
        text,
        accepted: answer
          .split("|")
          .map((it) => it.trim())
          .filter(Boolean),
        ...numbers,
      };

    const byText = choices.flatMap((choice, index) =>
      choice.toLowerCase() === answer.toLowerCase() ? [index] : [],
    );
    const positionOf = (label) =>
      /^[a-z]$/i.test(label) ? label.toUpperCase().charCodeAt(0) - 65 : Number(label) - 1;
    const byPosition = answer.split(/[,;\s]+/).map((label) => filled.indexOf(options[positionOf(label)]));
    const readings = [byText, byPosition].filter((reading) => reading.length && !reading.includes(-1));
    if (!readings.length) return { text, fault: `Its answer, ${answer}, is none of its choices.` };
    if (`${readings[0]}` !== `${readings.at(-1)}`)
      return {
        text,
        fault: `${answer} is one choice’s text and another’s position. Give the position the other way, as a letter or a number.`,
      };
    return { text, choices, correct: readings[0], ...numbers };
  }
  return rows
    .slice(top + 1)
    .filter((cells) => [question, ...options].some((column) => cells[column]))
    .map(read);
}

/** The rows of RFC 4180 text, with any separator. */
function cellsOf(text, separator) {
  const pattern = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\\n]*))(${separator}|\\n|$)`, "gy");
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(pattern)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? bare).trim());
    if (end === "") break;
    if (end === "\n") rows.push([]);
  }
  return rows;
}

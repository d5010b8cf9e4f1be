// The job of `tally`, done with SQLite.
//
//   sqlite-peer DATABASE run FILE BATCH
//   sqlite-peer DATABASE rank FILE SHOW    prints the rank and points of each user in FILE
//   sqlite-peer DATABASE refold            folds the views again from the log
//
// For `run`, a line holds, between tabs: a UUID, the command's name, the actor (empty for the
// operator), the time in milliseconds, and the fields that rules.c lists. BATCH lines share a
// transaction, and their results are printed after it commits.
#define _GNU_SOURCE
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "database.h"
#include "rules.h"

enum { UUID_BYTES = 16, UUID_LENGTH = 36, MOST_AHEAD = 5 * 60 * 1000 };
enum { NAME, ACTOR, AT, FIELDS, MOST_CELLS = FIELDS + MOST_FIELDS };

typedef struct {
  int64_t position;  // Of the last event.
  int64_t now;
  FILE *results;     // NULL while the log is folded again.
} Batch;

static int hex_value(char digit) {
  if (digit >= '0' && digit <= '9') return digit - '0';
  return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

// Packs the UUID that starts a line, which makes the index of receipts half the size.
static bool pack_id(const char *line, unsigned char *id) {
  if (strcspn(line, "\t") != UUID_LENGTH || !line[UUID_LENGTH]) return false;
  for (int i = 0; i < UUID_BYTES; i++, line += 2) {
    if ((i == 4 || i == 6 || i == 8 || i == 10) && *line++ != '-') return false;
    int high = hex_value(line[0]), low = hex_value(line[1]);
    if (high < 0 || low < 0) return false;
    id[i] = high << 4 | low;
  }
  return true;
}

// Checks an event and folds it into the views. Its text is split in place, then made whole again.
static Refusal apply(char *event, const Batch *batch) {
  char *cells[MOST_CELLS];
  int count = 0;
  while (event && count < MOST_CELLS) cells[count++] = strsep(&event, "\t");
  const Rule *rule = rule_named(cells[NAME]);
  if (event || !rule || count != FIELDS + rule->field_count) return "invalid";

  Command command = {batch->position + 1, atoll(cells[AT]), 0, cells + FIELDS, !batch->results};
  if (command.at > batch->now + MOST_AHEAD) return "invalid";
  if (*cells[ACTOR]) {
    if (!fetch(SQL("SELECT user FROM users WHERE name = ?", TEXT(cells[ACTOR])), &command.user))
      return "not_found";
    if (rule->actor == OPERATOR) return "forbidden";
  } else if (rule->actor == USER) {
    return "invalid";
  }
  Refusal refusal = rule->apply(&command);
  for (int i = 1; i < count; i++) cells[i][-1] = '\t';
  return refusal;
}

static Refusal answer_retry(Value id, const char *event, const Batch *batch) {
  int64_t position;
  if (!fetch(SQL("SELECT position FROM receipts JOIN log USING(position)"
                 " WHERE id = ? AND event = ?", id, TEXT(event)), &position))
    return "id_reused";
  fprintf(batch->results, "{\"ok\":true,\"position\":%lld,\"duplicate\":true}\n",
          (long long)position);
  return NULL;
}

static Refusal run_line(char *line, Batch *batch) {
  unsigned char packed[UUID_BYTES];
  if (!pack_id(line, packed)) return "invalid";
  Value id = {.type = SQLITE_BLOB, .bytes = packed, .number = UUID_BYTES};
  char *event = line + UUID_LENGTH + 1;

  // Claiming the id at once takes one walk of the index; looking first would take two.
  if (!execute(SQL("INSERT OR IGNORE INTO receipts VALUES(?, ?)", id, INT(batch->position + 1))))
    return answer_retry(id, event, batch);
  Refusal refusal = apply(event, batch);
  if (refusal) {
    execute(SQL("DELETE FROM receipts WHERE id = ?", id));
    return refusal;
  }
  batch->position++;
  execute(SQL("INSERT INTO log VALUES(NULL, ?, ?)", INT(batch->now), TEXT(event)));
  fprintf(batch->results, "{\"ok\":true,\"position\":%lld}\n", (long long)batch->position);
  return NULL;
}

static int64_t milliseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// Runs up to `size` lines in one transaction, and says whether all were accepted.
static bool run_batch(FILE *input, long size) {
  static char *line;
  static size_t capacity;
  char *results;
  size_t length;
  bool accepted = true;
  Batch batch = {.now = milliseconds_now(), .results = open_memstream(&results, &length)};

  execute(SQL("BEGIN IMMEDIATE"));
  fetch(SQL("SELECT max(position) FROM log"), &batch.position);
  for (long i = 0; i < size && getline(&line, &capacity, input) > 0; i++) {
    line[strcspn(line, "\n")] = '\0';
    Refusal refusal = run_line(line, &batch);
    if (!refusal) continue;
    fprintf(batch.results, "{\"ok\":false,\"error\":{\"code\":\"%s\"}}\n", refusal);
    accepted = false;
  }
  execute(SQL("COMMIT"));

  fclose(batch.results);
  fwrite(results, 1, length, stdout);
  fflush(stdout);
  free(results);
  return accepted;
}

static void fold_log(void) {
  Batch batch = {.now = milliseconds_now()};
  sqlite3_stmt *log = SQL("SELECT event FROM log ORDER BY position");
  int status;
  for (; (status = sqlite3_step(log)) == SQLITE_ROW; batch.position++) {
    char *event = strdup((const char *)sqlite3_column_text(log, 0));
    if (apply(event, &batch)) errx(3, "event %lld does not fold", (long long)batch.position + 1);
    free(event);
  }
  if (status != SQLITE_DONE) errx(3, "%s", sqlite3_errstr(status));
  sqlite3_reset(log);
}

// SQLite's indexes keep no counts, so a rank is a count of the index entries above it.
static void rank(FILE *users, const char *show_name) {
  int64_t show, points, above;
  char user[80];
  execute(SQL("BEGIN"));
  if (!fetch(SQL("SELECT show FROM shows WHERE name = ?", TEXT(show_name)), &show))
    errx(1, "there is no show %s", show_name);
  while (fscanf(users, "%79s", user) == 1) {
    if (!fetch(SQL("SELECT points FROM users JOIN scores USING(user)"
                   " WHERE name = ? AND board = ? AND period = ?",
                   TEXT(user), INT(SHOW_BOARD), INT(show)), &points)) {
      puts("{\"rank\":null,\"points\":0}");
      continue;
    }
    fetch(SQL("SELECT count(*) FROM scores WHERE board = ? AND period = ? AND points > ?",
              INT(SHOW_BOARD), INT(show), INT(points)), &above);
    printf("{\"rank\":%lld,\"points\":%lld}\n", (long long)above + 1, (long long)points);
  }
  execute(SQL("COMMIT"));
}

int main(int count, char **arguments) {
  bool runs = count == 5 && !strcmp(arguments[2], "run") && atol(arguments[4]) > 0;
  bool ranks = count == 5 && !strcmp(arguments[2], "rank");
  bool refolds = count == 3 && !strcmp(arguments[2], "refold");
  if (!runs && !ranks && !refolds)
    errx(2, "usage: sqlite-peer DATABASE run FILE BATCH | rank FILE SHOW | refold");
  FILE *input = refolds ? stdin : fopen(arguments[3], "r");
  if (!input) err(2, "%s", arguments[3]);

  database_open(arguments[1]);
  bool accepted = true;
  while (runs && !feof(input) && !ferror(input)) accepted &= run_batch(input, atol(arguments[4]));
  if (ranks) rank(input, arguments[4]);
  if (refolds) database_refill(fold_log);
  database_close();
  if (ferror(input) || fflush(stdout) || ferror(stdout))
    errx(3, "could not read the input or write the results");
  return accepted ? 0 : 1;
}

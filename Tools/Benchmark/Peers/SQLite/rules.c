#include "rules.h"

#include <stdlib.h>
#include <string.h>

#include "database.h"

enum { SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR };
enum { LONGEST_WORKOUT = 1500, LONGEST_POMODORO = 240, QUESTION_POINTS = 1000 };

static bool equal(const char *left, const char *right) { return strcmp(left, right) == 0; }

// Accounts and shows

// Fields: user, username.
static Refusal register_user(const Command *c) {
  bool added = execute(SQL("INSERT OR IGNORE INTO users VALUES(?, ?, ?)", INT(c->position),
                           TEXT(c->fields[0]), TEXT(c->fields[1])));
  return added ? NULL : "conflict";
}

// Fields: show, title, starts, ends.
static Refusal schedule_show(const Command *c) {
  bool added = execute(SQL("INSERT OR IGNORE INTO shows VALUES(?, ?, ?, ?, 0)", TEXT(c->fields[0]),
                           INT(c->position), INT(atoll(c->fields[2]) / DAY),
                           INT(atoll(c->fields[3]) / DAY)));
  return added ? NULL : "conflict";
}

// Fields: show, user.
static Refusal admit(const Command *c) {
  int64_t keys[2];
  if (!fetch(SQL("SELECT show, user FROM shows, users WHERE shows.name = ? AND users.name = ?",
                 TEXT(c->fields[0]), TEXT(c->fields[1])), keys))
    return "not_found";
  execute(SQL("INSERT OR IGNORE INTO admissions VALUES(?, ?)", INT(keys[0]), INT(keys[1])));
  return NULL;
}

// `show` holds the show's key, first day and last day.
static bool is_attendee(const Command *c, const int64_t *show) {
  if (c->accepted) return true;
  int64_t day = c->at / DAY, found;
  return show[1] <= day && day <= show[2] &&
         fetch(SQL("SELECT 1 FROM admissions WHERE show = ? AND user = ?", INT(show[0]),
                   INT(c->user)), &found);
}

// Fields: feed, text.
static Refusal publish(const Command *c) {
  if (strncmp(c->fields[0], "wall:", 5) != 0 || !*c->fields[1]) return "invalid";
  const char *name = c->fields[0] + 5;
  int64_t show[3];
  if (!fetch(SQL("SELECT show, first_day, last_day FROM shows WHERE name = ?", TEXT(name)), show))
    return "not_found";
  if (!is_attendee(c, show)) return "forbidden";

  execute(SQL("INSERT INTO posts VALUES(?, ?, ?)", INT(show[0]), INT(c->position), INT(c->user)));
  execute(SQL("UPDATE shows SET posts = posts + 1 WHERE name = ?", TEXT(name)));
  execute(SQL("INSERT INTO scores VALUES(?1, ?2, ?3, 10, ?4, 10) ON CONFLICT DO UPDATE"
              " SET points = points + 10, wall_points = wall_points + 10, changed = ?4"
              " WHERE wall_points < 100",
              INT(c->user), INT(SHOW_BOARD), INT(show[0]), INT(c->position)));
  return NULL;
}

// Quizzes

enum { SHOW, FIRST_DAY, LAST_DAY, QUESTION, CHOICES, CORRECT, TIME_LIMIT, OPENED, CLOSED, COLUMNS };

static bool find_question(const char *name, int64_t *question) {
  return fetch(SQL("SELECT show, first_day, last_day, question, choices, correct, time_limit,"
                   " opened, closed FROM questions WHERE name = ?", TEXT(name)), question);
}

// Fields: question, show, number of choices, the right choice, seconds.
static Refusal add_question(const Command *c) {
  int64_t question[COLUMNS];
  if (find_question(c->fields[0], question)) return "conflict";
  bool added = execute(SQL(
      "INSERT INTO questions SELECT ?, ?, show, first_day, last_day, ?, ?, ?, 0, 0"
      " FROM shows WHERE name = ?",
      TEXT(c->fields[0]), INT(c->position), INT(atoll(c->fields[2])), INT(atoll(c->fields[3])),
      INT(atoll(c->fields[4]) * SECOND), TEXT(c->fields[1])));
  return added ? NULL : "not_found";
}

// Fields: question.
static Refusal open_question(const Command *c) {
  int64_t question[COLUMNS];
  if (!find_question(c->fields[0], question)) return "not_found";
  if (question[OPENED]) return "conflict";
  execute(SQL("UPDATE questions SET opened = ? WHERE name = ?", INT(c->at), TEXT(c->fields[0])));
  return NULL;
}

// Fields: question.
static Refusal close_question(const Command *c) {
  int64_t question[COLUMNS];
  if (!find_question(c->fields[0], question)) return "not_found";
  if (!question[OPENED] || question[CLOSED]) return "conflict";
  execute(SQL("UPDATE questions SET closed = ? WHERE name = ?", INT(c->at), TEXT(c->fields[0])));
  // OR FAIL spares SQLite a statement journal: any failure ends the program anyway.
  execute(SQL("INSERT OR FAIL INTO scores SELECT user, ?1, ?2, points, ?3, 0 FROM answers"
              " WHERE question = ?4 AND points > 0"
              " ON CONFLICT DO UPDATE SET points = points + excluded.points, changed = ?3",
              INT(SHOW_BOARD), INT(question[SHOW]), INT(c->position), INT(question[QUESTION])));
  return NULL;
}

static int64_t points_after(int64_t elapsed, int64_t limit) {
  if (elapsed < SECOND / 2) return QUESTION_POINTS;
  return (QUESTION_POINTS * (2 * limit - elapsed) + limit) / (2 * limit);
}

// Fields: question, choice.
static Refusal answer(const Command *c) {
  int64_t question[COLUMNS], choice = atoll(c->fields[1]);
  if (!find_question(c->fields[0], question)) return "not_found";
  if (choice < 0 || choice >= question[CHOICES]) return "invalid";
  if (!is_attendee(c, question)) return "forbidden";
  int64_t elapsed = c->at - question[OPENED];
  if (!question[OPENED] || question[CLOSED] || elapsed < 0 || elapsed > question[TIME_LIMIT])
    return "conflict";

  int64_t points = choice == question[CORRECT] ? points_after(elapsed, question[TIME_LIMIT]) : 0;
  bool first = execute(SQL("INSERT OR IGNORE INTO answers VALUES(?, ?, ?, ?)",
                           INT(question[QUESTION]), INT(c->user), INT(choice), INT(points)));
  return first ? NULL : "conflict";
}

// Health

enum { EXERCISE, MEDITATION, ENERGY, DISTANCE, CYCLING, METRICS, NO_METRIC };
static const int64_t most_in_a_day[METRICS] = {1500, 1500, 30000, 400000, 1200000};

static const struct {
  const char *name;
  int minutes_metric, meters_metric;
} kinds[] = {
    {"walk", EXERCISE, DISTANCE},  {"run", EXERCISE, DISTANCE},
    {"hike", EXERCISE, DISTANCE},  {"cycle", EXERCISE, CYCLING},
    {"swim", EXERCISE, NO_METRIC}, {"strength", EXERCISE, NO_METRIC},
    {"yoga", EXERCISE, NO_METRIC}, {"meditation", MEDITATION, NO_METRIC},
    {"other", EXERCISE, NO_METRIC},
};
enum { KINDS = sizeof(kinds) / sizeof(*kinds) };

static int64_t health_points(const int64_t *totals) {
  return totals[EXERCISE] + totals[MEDITATION] + (2 * totals[ENERGY] + 5) / 10 +
         totals[DISTANCE] / 1000 * 5 + totals[CYCLING] / 1000 * 3;
}

static void award(const Command *c, Board board, int64_t period, int64_t points) {
  execute(SQL("INSERT INTO scores VALUES(?1, ?2, ?3, ?4, ?5, 0)"
              " ON CONFLICT DO UPDATE SET points = points + ?4, changed = ?5",
              INT(c->user), INT(board), INT(period), INT(points), INT(c->position)));
}

static bool repeats_a_workout(int64_t user, int kind, int64_t start, int64_t end) {
  int64_t found;
  return fetch(SQL("SELECT 1 FROM workouts WHERE user = ?1 AND start > ?5 AND start < ?4"
                   " AND kind = ?2 AND 2 * (min(start + minutes * 60000, ?4) - max(start, ?3))"
                   " > min(minutes * 60000, ?4 - ?3)",
                   INT(user), INT(kind), INT(start), INT(end),
                   INT(start - LONGEST_WORKOUT * MINUTE)), &found);
}

// Fields: kind, start, minutes, meters, kcal.
static Refusal log_workout(const Command *c) {
  int kind = 0;
  while (kind < KINDS && !equal(kinds[kind].name, c->fields[0])) kind++;
  int64_t start = atoll(c->fields[1]), minutes = atoll(c->fields[2]);
  int64_t meters = atoll(c->fields[3]), kcal = atoll(c->fields[4]);
  if (kind == KINDS || minutes <= 0 || meters < 0 || kcal < 0 || start > c->at + DAY)
    return "invalid";

  int64_t day = start / DAY, totals[METRICS] = {0};
  fetch(SQL("SELECT exercise, meditation, energy, distance, cycling FROM day_totals"
            " WHERE user = ? AND day = ?", INT(c->user), INT(day)), totals);
  int64_t before = health_points(totals);
  totals[kinds[kind].minutes_metric] += minutes;
  totals[ENERGY] += kcal;
  if (kinds[kind].meters_metric != NO_METRIC) totals[kinds[kind].meters_metric] += meters;
  for (int metric = 0; metric < METRICS; metric++)
    if (totals[metric] > most_in_a_day[metric]) return "invalid";
  if (!c->accepted && repeats_a_workout(c->user, kind, start, start + minutes * MINUTE))
    return "conflict";

  execute(SQL("INSERT INTO workouts VALUES(?, ?, ?, ?, ?)", INT(c->user), INT(start),
              INT(c->position), INT(kind), INT(minutes)));
  execute(SQL("REPLACE INTO day_totals VALUES(?, ?, ?, ?, ?, ?, ?)", INT(c->user), INT(day),
              INT(totals[EXERCISE]), INT(totals[MEDITATION]), INT(totals[ENERGY]),
              INT(totals[DISTANCE]), INT(totals[CYCLING])));
  int64_t gain = health_points(totals) - before;
  award(c, HEALTH_DAY, day, gain);
  award(c, HEALTH_WEEK, day - (day + 3) % 7, gain);  // Day 0 was a Thursday.
  award(c, HEALTH_ALL, 0, gain);
  return NULL;
}

// Focus

// Fields: task, title.
static Refusal add_task(const Command *c) {
  bool added = execute(SQL("INSERT OR IGNORE INTO tasks VALUES(?, ?, ?)", TEXT(c->fields[0]),
                           INT(c->position), INT(c->user)));
  return added ? NULL : "conflict";
}

// Finds the start of a pomodoro that covers some of the time from `from` up to `to`.
static bool find_pomodoro(int64_t user, int64_t from, int64_t to, int64_t *start) {
  int64_t last[2];
  if (!fetch(SQL("SELECT start, minutes FROM pomodoros WHERE user = ? AND start < ?"
                 " ORDER BY start DESC LIMIT 1", INT(user), INT(to)), last))
    return false;
  *start = last[0];
  return last[0] + last[1] * MINUTE > from;
}

// Fields: task, minutes.
static Refusal start_pomodoro(const Command *c) {
  int64_t task, other, minutes = atoll(c->fields[1]);
  if (minutes <= 0 || minutes > LONGEST_POMODORO) return "invalid";
  if (!fetch(SQL("SELECT task FROM tasks WHERE name = ? AND user = ?", TEXT(c->fields[0]),
                 INT(c->user)), &task))
    return "not_found";
  if (!c->accepted && find_pomodoro(c->user, c->at, c->at + minutes * MINUTE, &other))
    return "conflict";
  execute(SQL("INSERT INTO pomodoros VALUES(?, ?, ?, ?, 0, 0)", INT(c->user), INT(c->at),
              INT(minutes), INT(task)));
  return NULL;
}

// Fields: kind, note.
static Refusal interrupt(const Command *c) {
  bool internal = equal(c->fields[0], "internal");
  if (!internal && !equal(c->fields[0], "external")) return "invalid";
  int64_t start;
  if (!find_pomodoro(c->user, c->at, c->at + 1, &start)) return "conflict";

  execute(SQL("UPDATE pomodoros SET internal = internal + ?, external = external + ?"
              " WHERE user = ? AND start = ?",
              INT(internal), INT(!internal), INT(c->user), INT(start)));
  execute(SQL("INSERT INTO interruptions VALUES(?1, ?2, ?3, ?4)"
              " ON CONFLICT DO UPDATE SET internal = internal + ?3, external = external + ?4",
              INT(c->user), INT(c->at / HOUR), INT(internal), INT(!internal)));
  return NULL;
}

// The most frequent come first.
static const Rule rules[] = {
    {"post.publish", 2, USER, publish},
    {"quiz.answer", 2, USER, answer},
    {"workout.log", 5, USER, log_workout},
    {"pomodoro.interrupt", 2, USER, interrupt},
    {"question.open", 1, OPERATOR, open_question},
    {"question.close", 1, OPERATOR, close_question},
    {"question.add", 5, OPERATOR, add_question},
    {"user.register", 2, OPERATOR, register_user},
    {"show.schedule", 4, OPERATOR, schedule_show},
    {"show.admit", 2, OPERATOR, admit},
    {"task.add", 2, USER, add_task},
    {"pomodoro.start", 2, USER, start_pomodoro},
};

const Rule *rule_named(const char *name) {
  for (size_t i = 0; i < sizeof(rules) / sizeof(*rules); i++)
    if (equal(rules[i].name, name)) return &rules[i];
  return NULL;
}

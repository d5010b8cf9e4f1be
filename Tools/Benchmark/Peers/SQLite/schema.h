// The peer's settings and tables. Times are milliseconds, and days and hours count from 1970, UTC.
#pragma once

static const char settings[] =
    "PRAGMA page_size = 4096;"
    "PRAGMA journal_mode = WAL;"
    "PRAGMA synchronous = FULL;"
    "PRAGMA cache_size = -262144;"        // 256 MiB
    "PRAGMA wal_autocheckpoint = 65536;"  // 256 MiB of pages
    "PRAGMA temp_store = MEMORY;"
    "PRAGMA secure_delete = OFF;";  // Debian's build has it on.

// A commit costs what it dirties, so keys are small integers and one user's rows lie together.
static const char schema[] =
    "CREATE TABLE IF NOT EXISTS log(position INTEGER PRIMARY KEY, recorded, event);"
    "CREATE TABLE IF NOT EXISTS receipts(id PRIMARY KEY, position) WITHOUT ROWID;"

    "CREATE TABLE IF NOT EXISTS users(user INTEGER PRIMARY KEY, name UNIQUE,"
    "  username UNIQUE COLLATE NOCASE);"
    "CREATE TABLE IF NOT EXISTS shows(name PRIMARY KEY, show, first_day, last_day, posts)"
    "  WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS admissions(show, user, PRIMARY KEY(show, user)) WITHOUT ROWID;"

    // The text of a post is read from the log.
    "CREATE TABLE IF NOT EXISTS posts(show, position, author, PRIMARY KEY(show, position))"
    "  WITHOUT ROWID;"

    "CREATE TABLE IF NOT EXISTS questions(name PRIMARY KEY, question, show, first_day, last_day,"
    "  choices, correct, time_limit, opened, closed) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS answers(question, user, choice, points,"
    "  PRIMARY KEY(question, user)) WITHOUT ROWID;"

    "CREATE TABLE IF NOT EXISTS workouts(user, start, position, kind, minutes,"
    "  PRIMARY KEY(user, start, position)) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS day_totals(user, day, exercise, meditation, energy, distance,"
    "  cycling, PRIMARY KEY(user, day)) WITHOUT ROWID;"

    "CREATE TABLE IF NOT EXISTS tasks(name PRIMARY KEY, task, user) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS pomodoros(user, start, minutes, task, internal, external,"
    "  PRIMARY KEY(user, start)) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS interruptions(user, hour, internal, external,"
    "  PRIMARY KEY(user, hour)) WITHOUT ROWID;"

    // `board` is a `Board`; `period` is its show, its day, its week's Monday, or 0.
    "CREATE TABLE IF NOT EXISTS scores(user, board, period, points, changed, wall_points,"
    "  PRIMARY KEY(user, board, period)) WITHOUT ROWID;"
    "CREATE INDEX IF NOT EXISTS ranking ON scores(board, period, points DESC, changed);";

// An index is built faster at the end, from sorted rows. Running `schema` again does that.
static const char empty_views[] =
    "DROP INDEX ranking; DELETE FROM users; DELETE FROM shows; DELETE FROM admissions;"
    "DELETE FROM posts; DELETE FROM questions; DELETE FROM answers; DELETE FROM workouts;"
    "DELETE FROM day_totals; DELETE FROM tasks; DELETE FROM pomodoros; DELETE FROM interruptions;"
    "DELETE FROM scores;";

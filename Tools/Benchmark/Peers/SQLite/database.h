// The peer's one SQLite connection. Any failure ends the program with status 3.
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

void database_open(const char *path);
void database_close(void);

// Empties the views, lets `fold` fill them, and indexes them, all in one transaction.
void database_refill(void (*fold)(void));

// Binds text or integer arguments to ?1, ?2, … of a statement that each call site prepares once.
// Text is not copied: it must last until the statement has run.
#define SQL(sql, ...)                                                         \
  ({                                                                          \
    static sqlite3_stmt *statement;                                           \
    if (!statement) statement = prepare(sql);                                 \
    const Value values[] = {__VA_ARGS__};                                     \
    bind_values(statement, values, sizeof(values) / sizeof(Value));           \
  })
#define INT(value) {.type = SQLITE_INTEGER, .number = (value)}
#define TEXT(value) {.type = SQLITE_TEXT, .bytes = (value), .number = -1}

typedef struct {
  int type;
  int64_t number;  // Of text and blobs, the length.
  const void *bytes;
} Value;

sqlite3_stmt *prepare(const char *sql);
sqlite3_stmt *bind_values(sqlite3_stmt *statement, const Value *values, int count);

// Runs a statement that returns no rows, and says whether it changed any.
bool execute(sqlite3_stmt *statement);

// Reads the integer columns of the first row into `row`. Without one, returns false.
bool fetch(sqlite3_stmt *statement, int64_t *row);

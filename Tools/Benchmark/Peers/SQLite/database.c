#include "database.h"

#include <stdio.h>
#include <stdlib.h>

#include "schema.h"

static sqlite3 *database;

static void require(bool succeeded) {
  if (succeeded) return;
  fprintf(stderr, "sqlite-peer: %s\n", sqlite3_errmsg(database));
  exit(3);
}

void database_open(const char *path) {
  sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  require(sqlite3_open(path, &database) == SQLITE_OK);
  // What is in the WAL is durable already, so closing need not wait for a checkpoint.
  require(sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL) == SQLITE_OK);
  require(sqlite3_exec(database, settings, NULL, NULL, NULL) == SQLITE_OK);
  require(sqlite3_exec(database, schema, NULL, NULL, NULL) == SQLITE_OK);
}

void database_close(void) {
  sqlite3_stmt *statement;
  while ((statement = sqlite3_next_stmt(database, NULL))) sqlite3_finalize(statement);
  require(sqlite3_close(database) == SQLITE_OK);
}

void database_refill(void (*fold)(void)) {
  execute(SQL("BEGIN IMMEDIATE"));
  require(sqlite3_exec(database, empty_views, NULL, NULL, NULL) == SQLITE_OK);
  fold();
  require(sqlite3_exec(database, schema, NULL, NULL, NULL) == SQLITE_OK);
  execute(SQL("COMMIT"));
}

sqlite3_stmt *prepare(const char *sql) {
  sqlite3_stmt *statement;
  require(sqlite3_prepare_v3(database, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL) ==
          SQLITE_OK);
  return statement;
}

static int bind_value(sqlite3_stmt *statement, int index, Value value) {
  switch (value.type) {
    case SQLITE_INTEGER:
      return sqlite3_bind_int64(statement, index, value.number);
    case SQLITE_TEXT:
      return sqlite3_bind_text(statement, index, value.bytes, value.number, SQLITE_STATIC);
    default:
      return sqlite3_bind_blob(statement, index, value.bytes, value.number, SQLITE_STATIC);
  }
}

sqlite3_stmt *bind_values(sqlite3_stmt *statement, const Value *values, int count) {
  for (int i = 0; i < count; i++) require(bind_value(statement, i + 1, values[i]) == SQLITE_OK);
  return statement;
}

bool execute(sqlite3_stmt *statement) {
  require(sqlite3_step(statement) == SQLITE_DONE);
  sqlite3_reset(statement);
  return sqlite3_changes(database) > 0;
}

bool fetch(sqlite3_stmt *statement, int64_t *row) {
  int status = sqlite3_step(statement);
  require(status == SQLITE_ROW || status == SQLITE_DONE);
  int columns = sqlite3_data_count(statement);
  for (int i = 0; i < columns; i++) row[i] = sqlite3_column_int64(statement, i);
  sqlite3_reset(statement);
  return status == SQLITE_ROW;
}

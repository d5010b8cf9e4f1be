// The rules of the show night's commands. Each checks everything before it writes anything.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_FIELDS = 5 };
typedef enum { SHOW_BOARD, HEALTH_DAY, HEALTH_WEEK, HEALTH_ALL } Board;

typedef struct {
  int64_t position;  // Where it goes in the log, and the key of whatever it creates.
  int64_t at;
  int64_t user;  // The actor's key; 0 for the operator.
  char **fields;
  bool accepted;  // Read from the log, so checks that only refuse are left out.
} Command;

// NULL for acceptance, or the code of a refusal.
typedef const char *Refusal;

typedef struct {
  const char *name;
  int field_count;
  enum { OPERATOR, USER } actor;
  Refusal (*apply)(const Command *);
} Rule;

// NULL for an unknown command.
const Rule *rule_named(const char *name);

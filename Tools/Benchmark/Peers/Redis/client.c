// The job of `tally run`, done with Redis and the functions of rules.lua.
//
//   redis-peer SOCKET FILE BATCH
//
// FILE has the tab-separated lines of the SQLite peer. BATCH of them go out in one write, between
// MULTI and EXEC, since Redis would otherwise flush after each 16 KiB that it reads. The next batch
// is put together while Redis works.
#define _GNU_SOURCE
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

typedef struct {
  char *bytes;
  size_t length;
  long commands;
} Batch;

static int connect_to(const char *path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (strlen(path) >= sizeof(address.sun_path)) errx(2, "%s is too long for a socket", path);
  strcpy(address.sun_path, path);
  int server = socket(AF_UNIX, SOCK_STREAM, 0);
  if (connect(server, (struct sockaddr *)&address, sizeof(address))) err(3, "%s", path);
  return server;
}

static long long milliseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static void put(FILE *out, const char *word) { fprintf(out, "$%zu\r\n%s\r\n", strlen(word), word); }

// FCALL NAME 0 NOW ID ACTOR AT FIELD…, where NAME has an underscore for its dot.
static void put_call(FILE *out, char *line, const char *now) {
  int cells = 1;
  for (char *tab = line; (tab = strchr(tab, '\t')); tab++) cells++;
  char *id = strsep(&line, "\t"), *name = strsep(&line, "\t");
  if (!line || !strchr(name, '.')) errx(2, "the line of %s names no command", id);
  *strchr(name, '.') = '_';
  fprintf(out, "*%d\r\n", cells + 3);
  const char *head[] = {"FCALL", name, "0", now, id};
  for (int i = 0; i < 5; i++) put(out, head[i]);
  while (line) put(out, strsep(&line, "\t"));
}

static Batch read_batch(FILE *input, long size) {
  static char *line;
  static size_t capacity;
  char now[24];
  snprintf(now, sizeof(now), "%lld", milliseconds_now());
  Batch batch = {0};
  FILE *out = open_memstream(&batch.bytes, &batch.length);
  if (size > 1) fputs("*1\r\n$5\r\nMULTI\r\n", out);
  for (; batch.commands < size && getline(&line, &capacity, input) > 0; batch.commands++) {
    line[strcspn(line, "\n")] = '\0';
    put_call(out, line, now);
  }
  if (size > 1) fputs("*1\r\n$4\r\nEXEC\r\n", out);
  fclose(out);
  return batch;
}

// A function returns a position, which is negative for a duplicate, or the code of a refusal.
static bool print_results(FILE *replies, long count) {
  bool accepted = true;
  char reply[1024];
  while (count > 0) {
    if (!fgets(reply, sizeof(reply), replies)) errx(3, "Redis closed the connection");
    reply[strcspn(reply, "\r")] = '\0';
    if (*reply == '-') errx(3, "%s", reply + 1);
    if (*reply == '*' || !strcmp(reply, "+OK") || !strcmp(reply, "+QUEUED")) continue;
    if (*reply == '+') {
      printf("{\"ok\":false,\"error\":{\"code\":\"%s\"}}\n", reply + 1);
      accepted = false;
    } else if (reply[1] == '-') {
      printf("{\"ok\":true,\"position\":%s,\"duplicate\":true}\n", reply + 2);
    } else {
      printf("{\"ok\":true,\"position\":%s}\n", reply + 1);
    }
    count--;
  }
  fflush(stdout);
  return accepted;
}

int main(int count, char **arguments) {
  long size = count == 4 ? atol(arguments[3]) : 0;
  if (size < 1) errx(2, "usage: redis-peer SOCKET FILE BATCH");
  FILE *input = fopen(arguments[2], "r");
  if (!input) err(2, "%s", arguments[2]);
  int server = connect_to(arguments[1]);
  FILE *replies = fdopen(server, "r");

  bool accepted = true;
  for (Batch batch = read_batch(input, size); batch.commands > 0;) {
    if (write(server, batch.bytes, batch.length) != (ssize_t)batch.length) err(3, "write");
    long sent = batch.commands;
    free(batch.bytes);
    batch = read_batch(input, size);
    accepted &= print_results(replies, sent);
  }
  if (ferror(input) || ferror(stdout)) errx(3, "could not read the commands or write the results");
  return accepted ? 0 : 1;
}

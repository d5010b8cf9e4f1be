// What libsodium and LMDB alone take for the records of a store's log, whose bytes mean nothing here.
//
//   limit-peer LOG hash                       hashes every record, and prints how many there are
//   limit-peer LOG append FOLDER FROM BATCH   seals and hashes the records after the first FROM, and
//                                             appends them to a new log, with a flush after each BATCH
#include <err.h>
#include <lmdb.h>
#include <sodium.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHECK = 8, HASH = 32, NONCE = 24, TAG = 16 };

static void require(int status) {
  if (status != MDB_SUCCESS) errx(3, "%s", mdb_strerror(status));
}

static MDB_env *open_environment(const char *folder, unsigned flags) {
  MDB_env *environment;
  require(mdb_env_create(&environment));
  require(mdb_env_set_maxdbs(environment, 1));
  require(mdb_env_set_mapsize(environment, 1ULL << 36));
  require(mdb_env_open(environment, folder, flags, 0600));
  return environment;
}

static MDB_cursor *open_events(MDB_env *environment, unsigned flags) {
  MDB_txn *transaction;
  MDB_dbi events;
  MDB_cursor *cursor;
  require(mdb_txn_begin(environment, NULL, flags, &transaction));
  require(mdb_dbi_open(transaction, "events", flags & MDB_RDONLY ? 0 : MDB_CREATE, &events));
  require(mdb_cursor_open(transaction, events, &cursor));
  return cursor;
}

static bool next_row(MDB_cursor *events, MDB_val *key, MDB_val *row) {
  int status = mdb_cursor_get(events, key, row, MDB_NEXT);
  if (status == MDB_NOTFOUND) return false;
  require(status);
  if (row->mv_size < CHECK) errx(3, "a row is shorter than its check");
  return true;
}

static void hash_record(const MDB_val *row, unsigned char *hash) {
  crypto_generichash(hash, HASH, (unsigned char *)row->mv_data + CHECK, row->mv_size - CHECK, NULL, 0);
}

static long hash_all(MDB_cursor *events) {
  long count = 0;
  unsigned char hash[HASH];
  for (MDB_val key, row; next_row(events, &key, &row); count++) hash_record(&row, hash);
  return count;
}

// Writes a row as long as `plain`: its check, the nonce, and the rest under seal.
static void seal(const MDB_val *plain, const unsigned char *nonce, unsigned char *row) {
  static const unsigned char key[32] = {1};
  memcpy(row, plain->mv_data, plain->mv_size);
  if (plain->mv_size < CHECK + NONCE + TAG) return;
  memcpy(row + CHECK, nonce, NONCE);
  crypto_aead_xchacha20poly1305_ietf_encrypt(row + CHECK + NONCE, NULL, plain->mv_data,
                                             plain->mv_size - CHECK - NONCE - TAG, NULL, 0, NULL, nonce, key);
}

// A Merkle tree takes two hashes for each record: its leaf, and one node on average.
static long append_all(MDB_cursor *events, const char *folder, long batch) {
  MDB_env *environment = open_environment(folder, 0);
  unsigned char pair[2 * HASH] = {0}, *nonces = malloc(batch * NONCE);
  if (!nonces) err(3, "malloc");
  long count = 0;
  MDB_val key, plain;
  for (bool more = next_row(events, &key, &plain); more;) {
    MDB_cursor *log = open_events(environment, 0);
    randombytes_buf(nonces, batch * NONCE);
    for (long i = 0; more && i < batch; i++, count++, more = next_row(events, &key, &plain)) {
      MDB_val row = {.mv_size = plain.mv_size};
      require(mdb_cursor_put(log, &key, &row, MDB_APPEND | MDB_RESERVE));
      seal(&plain, nonces + i * NONCE, row.mv_data);
      hash_record(&row, pair + HASH);
      memcpy(row.mv_data, pair + HASH, CHECK);
      crypto_generichash(pair, HASH, pair, sizeof(pair), NULL, 0);
    }
    require(mdb_txn_commit(mdb_cursor_txn(log)));
  }
  return count;
}

int main(int count, char **arguments) {
  bool hashes = count == 3 && !strcmp(arguments[2], "hash");
  bool appends = count == 6 && !strcmp(arguments[2], "append") && atol(arguments[5]) > 0;
  if (!hashes && !appends) errx(2, "usage: limit-peer LOG hash | append FOLDER FROM BATCH");
  if (sodium_init() < 0) errx(3, "libsodium does not start");
  MDB_cursor *events = open_events(open_environment(arguments[1], MDB_RDONLY), MDB_RDONLY);
  MDB_val key, row;
  for (long skipped = appends ? atol(arguments[4]) : 0; skipped > 0; skipped--) next_row(events, &key, &row);
  printf("%ld\n", hashes ? hash_all(events) : append_all(events, arguments[3], atol(arguments[5])));
}

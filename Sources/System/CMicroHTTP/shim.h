#include <microhttpd.h>

// glibc declares it only for _GNU_SOURCE, which Swift does not set.
void *memmem(const void *bytes, size_t count, const void *wanted, size_t wanted_count);

// Swift cannot call a variadic function. The daemon polls on a thread of its own, with epoll where there is one.
static inline struct MHD_Daemon *tallybook_start_daemon(
    MHD_socket listening, unsigned connections, unsigned connections_per_address, unsigned idle_seconds,
    size_t memory_per_connection, void *context, MHD_NotifyConnectionCallback on_connection,
    MHD_AccessHandlerCallback on_request, MHD_RequestCompletedCallback on_completion) {
  return MHD_start_daemon(
      MHD_USE_AUTO_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, context,
      MHD_OPTION_LISTEN_SOCKET, listening,
      MHD_OPTION_CONNECTION_LIMIT, connections,
      MHD_OPTION_PER_IP_CONNECTION_LIMIT, connections_per_address,
      MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
      MHD_OPTION_CONNECTION_MEMORY_LIMIT, memory_per_connection,
      MHD_OPTION_NOTIFY_CONNECTION, on_connection, context,
      MHD_OPTION_NOTIFY_COMPLETED, on_completion, context,
      MHD_OPTION_END);
}

static inline MHD_socket tallybook_socket(struct MHD_Connection *connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static inline const struct sockaddr *tallybook_peer(struct MHD_Connection *connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
}

// Nor does Swift see macros with a cast.
static const uint64_t tallybook_size_unknown = MHD_SIZE_UNKNOWN;
static const ssize_t tallybook_end_of_stream = MHD_CONTENT_READER_END_OF_STREAM;

// What it calls the cases of these enums depends on the library's version.
static const enum MHD_Result tallybook_go_on = MHD_YES, tallybook_hang_up = MHD_NO;
static const enum MHD_ValueKind tallybook_headers = MHD_HEADER_KIND, tallybook_arguments = MHD_GET_ARGUMENT_KIND;
static const enum MHD_ResponseMemoryMode tallybook_copy = MHD_RESPMEM_MUST_COPY;
static const enum MHD_ConnectionNotificationCode tallybook_connected = MHD_CONNECTION_NOTIFY_STARTED;

#include <curl/curl.h>

// Swift cannot call a variadic function. This gets a URL, follows no redirect, and fails on an error's status.
static inline CURLcode tallybook_get(
    const char *url, const char *agent, long seconds, curl_write_callback take, void *context) {
  CURL *curl = curl_easy_init();
  if (!curl) return CURLE_FAILED_INIT;
  curl_easy_setopt(curl, CURLOPT_URL, url);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, agent);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, seconds);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, context);
  // Plain HTTP is for this machine alone, so no proxy may carry it away.
  if (curl_strnequal(url, "http:", 5)) curl_easy_setopt(curl, CURLOPT_PROXY, "");
  CURLcode code = curl_easy_perform(curl);
  curl_easy_cleanup(curl);
  return code;
}

#include "headrace/tests/support/http_server.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::test {
namespace {

std::string Reply(int status, std::string_view headers, std::string_view body) {
  return absl::StrCat("HTTP/1.1 ", status,
                      " -\r\nConnection: close\r\nContent-Length: ",
                      body.size(), "\r\n", headers, "\r\n", body);
}

}  // namespace

HttpServer::HttpServer()
    : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address = {.sin_family = AF_INET,
                         .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  ABSL_CHECK(bind(listener_, generic, size) == 0 &&
             listen(listener_, 256) == 0 &&
             getsockname(listener_, generic, &size) == 0);
  url_ = absl::StrCat("http://127.0.0.1:", ntohs(address.sin_port));
  thread_ = std::thread(&HttpServer::Serve, this);
}

HttpServer::~HttpServer() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

void HttpServer::Put(const std::string& path, std::string content) {
  const std::lock_guard lock(mutex_);
  files_["/" + path] = std::move(content);
}

std::vector<std::string> HttpServer::requests() {
  const std::lock_guard lock(mutex_);
  return requests_;
}

void HttpServer::Serve() {
  for (int client;
       (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;
       close(client)) {
    std::string head;
    char buffer[4096];
    for (ssize_t got; !head.ends_with("\r\n\r\n") &&
                      (got = read(client, buffer, sizeof buffer)) > 0;)
      head.append(buffer, got);
    if (head.empty()) continue;
    const std::string reply = Respond(head);
    send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
  }
}

std::string HttpServer::Respond(const std::string& head) {
  const std::lock_guard lock(mutex_);
  requests_.push_back(head);
  if (refusals_ > 0 && refusals_-- > 0) return Reply(503, "", "");
  const std::pair<std::string, std::string> target =
      absl::StrSplit(head.substr(4, head.find(' ', 4) - 4), '?');
  if (target.first == "/b/") return Reply(200, "", List(target.second));
  const auto file = files_.find(UrlDecoded(target.first));
  if (file == files_.end()) return Reply(404, "", "");
  const std::string& content = file->second;
  const std::string tag = absl::StrCat("\"", std::hash<std::string>()(content),
                                       "\""),
                    header = "ETag: " + tag + "\r\n";
  if (head.find("If-None-Match: " + tag) != std::string::npos)
    return Reply(304, header, "");
  ++bodies_;
  const size_t range = head.find("Range: bytes=");
  if (range == std::string::npos) return Reply(200, header, content);
  char* end = nullptr;
  const size_t first = std::strtoul(&head[range + 13], &end, 10);
  const std::string part = content.substr(
      first, end[1] == '\r' ? std::string::npos
                            : std::strtoul(end + 1, nullptr, 10) + 1 - first);
  return Reply(
      206,
      absl::StrCat(header, "Content-Range: bytes ", first, "-",
                   first + part.size() - 1, "/", content.size(), "\r\n"),
      part);
}

std::string HttpServer::List(std::string_view query) const {
  const std::map<std::string, std::string> given =
      absl::StrSplit(query, absl::ByAnyChar("&="));
  const std::string prefix = "/b/" + UrlDecoded(given.at("prefix"));
  std::set<std::string> items;
  for (const auto& [path, content] : files_) {
    if (!path.starts_with(prefix)) continue;
    const size_t slash = given.contains("delimiter")
                             ? path.find('/', prefix.size())
                             : std::string::npos;
    items.insert(slash == std::string::npos
                     ? "<Contents><Key>" + path.substr(3) + "</Key></Contents>"
                     : "<CommonPrefixes><Prefix>" + path.substr(3, slash - 2) +
                           "</Prefix></CommonPrefixes>");
  }
  std::string xml = "<ListBucketResult>";
  for (const std::string& item : items) xml += item;
  return xml + "</ListBucketResult>";
}

void UseAsS3(const HttpServer& server) {
  setenv("AWS_ENDPOINT_URL", server.url().c_str(), 1);
  setenv("AWS_ACCESS_KEY_ID", "made-up", 1);
  setenv("AWS_SECRET_ACCESS_KEY", "made-up-too", 1);
  setenv("AWS_CONFIG_FILE", "/nonexistent", 1);
  setenv("AWS_SHARED_CREDENTIALS_FILE", "/nonexistent", 1);
}

}  // namespace headrace::test

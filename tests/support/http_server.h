#ifndef HEADRACE_TESTS_SUPPORT_HTTP_SERVER_H_
#define HEADRACE_TESTS_SUPPORT_HTTP_SERVER_H_

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace headrace::test {

// A server on the loopback, with ranges and tags. It also lists its files as S3
// does, in the one bucket "b".
class HttpServer {
 public:
  HttpServer();
  ~HttpServer();

  // "http://127.0.0.1:PORT".
  const std::string& url() const { return url_; }

  // `path` has no slash at its start.
  void Put(const std::string& path, std::string content);

  // Answers so many of the next requests with 503.
  void Refuse(int requests) { refusals_ = requests; }

  // The responses that have carried a file's bytes.
  int bodies() const { return bodies_; }

  // The head of each request so far.
  std::vector<std::string> requests();

 private:
  void Serve();
  std::string Respond(const std::string& head);
  std::string List(std::string_view query) const;

  int listener_;
  std::string url_;
  std::atomic<int> refusals_ = 0, bodies_ = 0;
  std::mutex mutex_;
  std::map<std::string, std::string> files_;
  std::vector<std::string> requests_;
  std::thread thread_;
};

// Points AWS's variables at `server`, with made-up keys and no profile files.
void UseAsS3(const HttpServer& server);

}  // namespace headrace::test

#endif  // HEADRACE_TESTS_SUPPORT_HTTP_SERVER_H_

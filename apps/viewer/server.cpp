#include "apps/viewer/server.h"

#include <civetweb.h>
#include <fmt/format.h>
#include <unistd.h>
#include <future>

#include "apps/viewer/answers.h"
#include "formats/views/page.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit::viewer {
namespace {

enum Status {
  ok = 200,
  bad_request = 400,
  forbidden = 403,
  not_found = 404,
  outdated = 409,
  too_large = 413,
  failed = 500
};

std::string random_secret() {
  constexpr std::size_t kBytes = 16;
  std::string bytes(kBytes, '\0');
  if (getentropy(bytes.data(), kBytes) != 0) throw Error("the system has no random numbers for a secret");
  return in_hex(bytes);
}

/// It takes the same time wherever they differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
  if (given.size() != secret.size()) return false;
  int difference = 0;
  for (std::size_t at = 0; at < secret.size(); ++at) difference |= given[at] ^ secret[at];
  return difference == 0;
}

/// Another name means that a web site has pointed its own at us. Any port will do, since ssh may forward another.
bool is_loopback_name(const char* host) {
  static const Regex names(R"(^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$)");
  return host != nullptr && names.is_in(host);
}

int send(mg_connection* connection, Status status, const Reply& reply) {
  const std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: close\r\nCache-Control: no-store\r\n"
      "Referrer-Policy: no-referrer\r\nX-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\n\r\n",
      static_cast<int>(status), mg_get_response_code_text(connection, status), reply.type, reply.body.size());
  mg_write(connection, head.data(), head.size());
  constexpr std::size_t kPiece = 1 << 24;  // the library counts in int
  for (std::size_t at = 0; at < reply.body.size(); at += kPiece) {
    if (mg_write(connection, reply.body.data() + at, std::min(kPiece, reply.body.size() - at)) <= 0) break;
  }
  return status;
}

int refuse(mg_connection* connection, Status status, std::string_view cause) {
  return send(connection, status, {"text/plain; charset=utf-8", printable(cause)});
}

int reply_to_question(mg_connection* connection, Session& session) {
  constexpr long long kLargest = 16 << 20;  // as for a rules file
  const long long size = mg_get_request_info(connection)->content_length;
  if (size < 0 || size > kLargest)
    return refuse(connection, too_large, "a question must state its length, of at most 16 MB");
  try {
    std::string body(static_cast<std::size_t>(size), '\0');
    if (mg_read(connection, body.data(), body.size()) != size) throw Error("the question is cut off");
    // The library's threads have stacks of 100 kB, which reading debug information overflows.
    const auto work = [&] { return answer(session, Question::parse(std::move(body))); };
    return send(connection, ok, std::async(std::launch::async, work).get());
  } catch (const Error& error) {
    return refuse(connection, bad_request, error.what());
  } catch (const Cancelled& cancelled) {
    return refuse(connection, outdated, cancelled.what());
  } catch (const std::bad_alloc&) {
    return refuse(connection, failed, "out of memory");
  } catch (const std::exception& error) {
    return refuse(connection, failed, error.what());
  }
}

}  // namespace

Server::Server(Session& session, std::uint16_t port) : session_(session), secret_(random_secret()), page_(page_html()) {
  mg_callbacks callbacks{};
  // Every request ends here, so the library itself serves nothing.
  callbacks.begin_request = [](mg_connection* connection) {
    return static_cast<Server*>(mg_get_request_info(connection)->user_data)->serve(connection);
  };
  const std::string place = fmt::format("127.0.0.1:{}", port);
  // A browser opens up to six connections, and may leave some of them idle.
  const char* options[] = {"listening_ports", place.c_str(), "num_threads", "12", "tcp_nodelay", "1", nullptr};
  mg_init_library(0);
  context_ = mg_start(&callbacks, this, static_cast<const char**>(options));
  if (context_ == nullptr)
    throw Error(fmt::format("cannot listen on {}; is the port in use? --port picks another", place));
}

Server::~Server() { mg_stop(context_); }

std::string Server::address() const {
  mg_server_port port{};
  mg_get_server_ports(context_, 1, &port);
  return fmt::format("http://127.0.0.1:{}/{}/", port.port, secret_);
}

int Server::serve(mg_connection* connection) {
  const mg_request_info& request = *mg_get_request_info(connection);
  if (!is_loopback_name(mg_get_header(connection, "Host")))
    return refuse(connection, forbidden, "this server is only for 127.0.0.1 and localhost");
  std::string_view path = request.local_uri != nullptr ? request.local_uri : "";
  take_prefix(path, "/");
  if (!is_same_secret(take_until(path, '/'), secret_))
    return refuse(connection, forbidden, "use the whole address that profkit view printed");

  const std::string_view method = request.request_method;
  if (method == "GET" && path.empty()) return send(connection, ok, {"text/html; charset=utf-8", page_});
  if (method == "POST" && path == "ask") return reply_to_question(connection, session_);
  return refuse(connection, not_found, "there is no such page");
}

}  // namespace profkit::viewer

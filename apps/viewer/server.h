#pragma once

#include "apps/viewer/session.h"

struct mg_context;
struct mg_connection;

namespace profkit::viewer {

/// Serves the page and its answers on the loopback interface, from threads of its own, to those who know its secret.
class Server {
 public:
  /// With port 0 the system picks one. Throws if it cannot listen.
  Server(Session& session, std::uint16_t port);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// With the secret.
  std::string address() const;

 private:
  int serve(mg_connection* connection);

  Session& session_;
  std::string secret_;
  std::string page_;
  mg_context* context_ = nullptr;
};

}  // namespace profkit::viewer

#pragma once

#include "apps/viewer/session.h"

namespace profkit::viewer {

struct Reply {
  std::string type;
  std::string body;
};

/// Throws Error if the question is bad or the profile cannot answer it, and Cancelled.
Reply answer(Session& session, const Question& question);

}  // namespace profkit::viewer

#pragma once

#include <stdexcept>

namespace profkit {

/// Bad input or bad usage. The message is complete and fit to show to the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace profkit

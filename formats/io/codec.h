#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace profkit {

/// One direction of a compression or a text encoding, as a stream.
class Codec {
 public:
  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  /// Consumes the front of `in` and fills the front of `out`, shortening both. `is_last` says that no more input
  /// follows. Returns true if the stream may end here, with all of its output delivered. Throws on damaged data.
  virtual bool step(std::string_view& in, std::span<char>& out, bool is_last) = 0;
};

/// Throws once so much has come out of so little that it can be no profile.
void require_sane_ratio(std::uint64_t unpacked, std::uint64_t packed);

/// The decoder for data that begins with `head`, or null if it needs none.
std::unique_ptr<Codec> decoder_for(std::string_view head);

/// The encoder that a file name's ending asks for, or null.
std::unique_ptr<Codec> encoder_for(std::string_view path);

std::string_view without_compression_ending(std::string_view path);

}  // namespace profkit

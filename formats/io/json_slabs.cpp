#include "formats/io/json_slabs.h"

#include <fmt/format.h>

#include <boost/endian/conversion.hpp>

#include "libanalysis/support/error.h"

namespace profkit {
namespace {

constexpr std::string_view kMagic("\xdc\xdfJSLB\x01\x00", 8);
constexpr std::uint32_t kVersion = 1;

}  // namespace

bool Slabs::begin(std::string_view head) { return head.starts_with(kMagic); }

// After the magic come words of 32 bits: version, count, root, and then each slab's type, offset and length.
Slabs::Slabs(std::string_view file) {
  std::size_t at = kMagic.size();
  const auto word = [&] {
    if (file.size() - at < sizeof(std::uint32_t)) throw Error("the file is cut off: its table of slabs does not end");
    const std::uint32_t value =
        boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(file.data() + at));
    at += sizeof(value);
    return value;
  };
  if (const std::uint32_t version = word(); version != kVersion)
    throw Error(fmt::format("it is a JSLB container of version {}; version {} is read", version, kVersion));
  const std::uint32_t count = word();
  root = word();
  std::uint64_t total = 0;
  while (all.size() < count) {
    const auto type = static_cast<Slab::Type>(word());
    const std::uint64_t offset = word();
    const std::uint64_t length = word();
    if (type > Slab::Type::json) throw Error(fmt::format("slab {} is of an unknown type", all.size()));
    if (offset + length > file.size())
      throw Error(fmt::format("the file is cut off: it lacks the slab at offset {}", offset));
    total += length;
    if (total > file.size()) throw Error("its slabs overlap");
    all.push_back({type, file.substr(offset, length)});
  }
}

}  // namespace profkit

#include "formats/io/codec.h"

#include <fmt/format.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include <array>
#include <cerrno>
#include <cstdint>

#include "libanalysis/support/error.h"

namespace profkit {
namespace {

using namespace std::string_view_literals;

/// Runs one call of a library whose stream has zlib's field names.
template <typename Stream, typename Call>
auto step_stream(Stream& stream, std::string_view& in, std::span<char>& out, Call call) {
  constexpr std::size_t kMostAtOnce = 1 << 30;
  stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(in.data()));
  stream.avail_in = static_cast<std::uint32_t>(std::min(in.size(), kMostAtOnce));
  stream.next_out = reinterpret_cast<std::uint8_t*>(out.data());
  stream.avail_out = static_cast<std::uint32_t>(std::min(out.size(), kMostAtOnce));
  const auto status = call(&stream);
  in.remove_prefix(static_cast<std::size_t>(reinterpret_cast<const char*>(stream.next_in) - in.data()));
  out = out.subspan(static_cast<std::size_t>(reinterpret_cast<char*>(stream.next_out) - out.data()));
  return status;
}

class GzipDecoder : public Codec {
 public:
  GzipDecoder() { start_member(); }

  bool step(std::string_view& in, std::span<char>& out, bool /*is_last*/) override {
    if (state_.block_state == ISAL_BLOCK_FINISH) {
      if (in.empty()) return true;
      start_member();
    }
    if (step_stream(state_, in, out, isal_inflate) < 0) throw Error("the gzip data is damaged");
    return state_.block_state == ISAL_BLOCK_FINISH;
  }

 private:
  void start_member() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  inflate_state state_{};
};

class GzipEncoder : public Codec {
 public:
  GzipEncoder() {
    isal_deflate_init(&stream_);
    stream_.gzip_flag = IGZIP_GZIP;
    stream_.level = 1;
    stream_.level_buf = scratch_.data();
    stream_.level_buf_size = static_cast<std::uint32_t>(scratch_.size());
  }

  bool step(std::string_view& in, std::span<char>& out, bool is_last) override {
    stream_.end_of_stream = is_last ? 1 : 0;
    if (step_stream(stream_, in, out, isal_deflate) != COMP_OK) throw Error("gzip compression failed");
    return stream_.internal_state.state == ZSTATE_END;
  }

 private:
  isal_zstream stream_{};
  std::array<std::uint8_t, ISAL_DEF_LVL1_DEFAULT> scratch_{};
};

class Xz : public Codec {
 public:
  explicit Xz(bool encodes) {
    check(encodes ? lzma_easy_encoder(&stream_, 1, LZMA_CHECK_CRC64)
                  : lzma_stream_decoder(&stream_, UINT64_MAX, LZMA_CONCATENATED));
  }
  ~Xz() override { lzma_end(&stream_); }

  bool step(std::string_view& in, std::span<char>& out, bool is_last) override {
    const auto code = [&](lzma_stream* stream) { return lzma_code(stream, is_last ? LZMA_FINISH : LZMA_RUN); };
    return check(step_stream(stream_, in, out, code)) == LZMA_STREAM_END;
  }

 private:
  static lzma_ret check(lzma_ret status) {
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    const bool is_fine = status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR;
    if (!is_fine) throw Error("the xz data is damaged");
    return status;
  }

  lzma_stream stream_{};
};

class Zstd : public Codec {
 public:
  explicit Zstd(bool encodes) {
    if (encodes) {
      encoder_ = ZSTD_createCCtx();
      ZSTD_CCtx_setParameter(encoder_, ZSTD_c_checksumFlag, 1);
    } else {
      decoder_ = ZSTD_createDCtx();
      ZSTD_DCtx_setParameter(decoder_, ZSTD_d_windowLogMax, 31);  // what `zstd --long=31` writes
    }
  }
  ~Zstd() override {
    ZSTD_freeCCtx(encoder_);
    ZSTD_freeDCtx(decoder_);
  }

  bool step(std::string_view& in, std::span<char>& out, bool is_last) override {
    if (between_frames_ && in.empty()) return true;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t left = encoder_ != nullptr
                                 ? ZSTD_compressStream2(encoder_, &to, &from, is_last ? ZSTD_e_end : ZSTD_e_continue)
                                 : ZSTD_decompressStream(decoder_, &to, &from);
    if (ZSTD_isError(left) != 0) throw Error(fmt::format("the zstd data is damaged: {}", ZSTD_getErrorName(left)));
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    between_frames_ = decoder_ != nullptr && left == 0;
    return left == 0;
  }

 private:
  ZSTD_CCtx* encoder_ = nullptr;
  ZSTD_DCtx* decoder_ = nullptr;
  bool between_frames_ = false;
};

/// What Windows PowerShell's `>` writes.
class Utf16Decoder : public Codec {
 public:
  ~Utf16Decoder() override { iconv_close(converter_); }

  bool step(std::string_view& in, std::span<char>& out, bool /*is_last*/) override {
    char* from = const_cast<char*>(in.data());
    char* to = out.data();
    std::size_t in_left = in.size();
    std::size_t out_left = out.size();
    if (iconv(converter_, &from, &in_left, &to, &out_left) == SIZE_MAX && errno != E2BIG && errno != EINVAL) {
      throw Error("the UTF-16 text is damaged");
    }
    in = {from, in_left};
    out = {to, out_left};
    return in.empty();
  }

 private:
  iconv_t converter_ = iconv_open("UTF-8", "UTF-16");
};

template <typename Kind, auto... kArguments>
std::unique_ptr<Codec> make() {
  return std::make_unique<Kind>(kArguments...);
}

struct Coding {
  std::string_view mark;
  std::unique_ptr<Codec> (*make)();
};

constexpr Coding kDecoders[] = {
    {"\x1f\x8b", make<GzipDecoder>},         {"\x28\xb5\x2f\xfd", make<Zstd, false>},
    {"\x50\x2a\x4d\x18", make<Zstd, false>},  // pzstd begins with a skippable frame
    {"\xfd\x37zXZ\0"sv, make<Xz, false>},    {"\xff\xfe", make<Utf16Decoder>},
    {"\xfe\xff", make<Utf16Decoder>},
};

constexpr Coding kEncoders[] = {{".gz", make<GzipEncoder>}, {".zst", make<Zstd, true>}, {".xz", make<Xz, true>}};

}  // namespace

void require_sane_ratio(std::uint64_t unpacked, std::uint64_t packed) {
  constexpr std::uint64_t kFreeSize = 500'000'000, kHighestRatio = 2000;
  if (unpacked > kFreeSize && unpacked / kHighestRatio > packed)
    throw Error(fmt::format("it unpacks to over {} MB and {} times its size, which is past the limit; unpack it first",
                            kFreeSize / 1'000'000, kHighestRatio));
}

std::unique_ptr<Codec> decoder_for(std::string_view head) {
  for (const Coding& coding : kDecoders) {
    if (head.starts_with(coding.mark)) return coding.make();
  }
  return nullptr;
}

std::unique_ptr<Codec> encoder_for(std::string_view path) {
  for (const Coding& coding : kEncoders) {
    if (path.ends_with(coding.mark)) return coding.make();
  }
  return nullptr;
}

std::string_view without_compression_ending(std::string_view path) {
  for (const Coding& coding : kEncoders) {
    if (path.ends_with(coding.mark)) return path.substr(0, path.size() - coding.mark.size());
  }
  return path;
}

}  // namespace profkit

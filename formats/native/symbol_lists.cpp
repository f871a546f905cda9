#include <fmt/format.h>
#include <filesystem>

#include "formats/io/lines.h"
#include "formats/native/symbol_finder.h"
#include "formats/native/symbolizer.h"
#include "libanalysis/support/text.h"

// Symbols from text: the kernel's, and those of code that was compiled at run time.
namespace profkit {
namespace {

/// Calls `take` with each line until it returns false. A list that cannot be read is empty.
template <typename Take>
void read_list(const std::string& path, Take take) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return;
  try {
    Input input = Input::open(path);
    ChunkReader chunks(input, {.size = 1 << 16});
    for (TextChunk chunk; chunks.next(chunk);) {
      for (std::string_view text = chunk.text(); !text.empty();) {
        if (!take(take_until(text, '\n'))) return;
      }
    }
  } catch (const Error&) {
    return;
  }
}

std::optional<std::uint64_t> hex(std::string_view word) {
  take_prefix(word, "0x");
  return parse_integer<std::uint64_t>(word, 16);
}

/// Keeps the names that a finder may return.
struct ListedSymbols {
  Locations finish(std::string problem) && {
    for (const SymbolFinder::Symbol& symbol : std::move(finder).finish()) {
      locations.frames.push_back({locations.strings.intern(symbol.name)});
      locations.end_address();
    }
    locations.problem = std::move(problem);
    return std::move(locations);
  }
  std::string_view kept(std::string_view name) { return locations.strings[locations.strings.intern(name)]; }

  SymbolFinder finder;
  Locations locations{};
};

std::string running_kernel_id() {
  Column<char> notes;
  try {
    Input::open("/sys/kernel/notes").read(notes, 1 << 16);
  } catch (const Error&) {
    return {};
  }
  using namespace std::string_view_literals;
  constexpr std::string_view kNote = "\4\0\0\0\x14\0\0\0\3\0\0\0GNU\0"sv;  // a build id of 20 bytes
  const std::string_view bytes(notes.begin(), notes.size());
  const std::size_t at = bytes.find(kNote);
  return at == std::string_view::npos ? "" : in_hex(bytes.substr(at + kNote.size(), 20));
}

/// How far the list's kernel lies above the recorded one. Nothing if its addresses are hidden.
std::optional<std::uint64_t> shift_of(const std::string& path, const Kernel& kernel) {
  std::optional<std::uint64_t> shift;
  read_list(path, [&](std::string_view line) {
    const std::uint64_t address = hex(take_word(line)).value_or(0);
    take_word(line);
    const bool is_anchor = take_word(line) == kernel.anchor;
    if (address != 0 && (is_anchor || kernel.anchor_address == 0))
      shift = kernel.anchor_address == 0 ? 0 : address - kernel.anchor_address;
    return !is_anchor && !shift;
  });
  return shift;
}

/// The list has a hundred thousand lines such as "ffffffff81000000 T _text", and is nearly sorted. Only the last before
/// each address is parsed: numbers of one width compare as text.
void add_kernel_symbols(const std::string& path, std::uint64_t shift, std::span<const std::uint64_t> addresses,
                        ListedSymbols& symbols) {
  std::string held, limit;  // the last line, and the first address from its own on
  const auto add_held = [&] {
    std::string_view line = held;
    const std::uint64_t start = hex(take_word(line)).value_or(0) - shift;
    take_word(line);
    if (!line.empty())
      symbols.finder.add(start, 0, [&](SymbolFinder::Symbol& symbol) { symbol.name = symbols.kept(take_word(line)); });
  };
  read_list(path, [&](std::string_view line) {
    const std::size_t width = line.size() > 8 && line[8] == ' ' ? 8 : 16;
    if (line.size() < width + 4 || ((line[width + 1] | 0x20) != 't' && (line[width + 1] | 0x20) != 'w')) return true;
    const std::string_view start = line.substr(0, width);
    if (start > limit || start < std::string_view(held).substr(0, width)) {
      add_held();
      const auto next = std::lower_bound(addresses.begin(), addresses.end(), hex(start).value_or(0) - shift);
      limit = next == addresses.end() ? "g" : fmt::format("{:0{}x}", *next + shift, width);
    }
    held = line;
    return true;
  });
  add_held();
}

}  // namespace

Locations symbolize_run_time_code(const std::string& map_path, std::span<const std::uint64_t> addresses) {
  ListedSymbols symbols{SymbolFinder(addresses)};
  bool exists = false;
  read_list(map_path, [&](std::string_view line) {
    const std::optional<std::uint64_t> start = hex(take_word(line)), size = hex(take_word(line));
    if (start && size > 0U)
      symbols.finder.add(*start, *size, [&](SymbolFinder::Symbol& symbol) { symbol.name = symbols.kept(trim(line)); });
    return exists = true;
  });
  return std::move(symbols).finish(exists ? "" : "it is missing");
}

Locations symbolize_kernel(const Kernel& kernel, std::span<const std::uint64_t> addresses, bool is_module) {
  ListedSymbols symbols{SymbolFinder(addresses)};
  const std::string own_id = kernel.build_id.empty() ? "" : running_kernel_id();
  const bool is_running = own_id.empty() ? kernel.system.may_be_running() : kernel.build_id == own_id;
  const std::string list = kernel.root + "/proc/kallsyms";
  std::error_code ignored;
  const bool is_own_list = kernel.root.empty() || std::filesystem::equivalent(list, "/proc/kallsyms", ignored);
  for (const std::string& path :
       {build_id_cache_path(kernel.build_id, "kallsyms"), is_running || !is_own_list ? list : ""}) {
    const std::optional<std::uint64_t> shift = shift_of(path, kernel);
    if (!shift || (is_module && *shift != 0)) continue;
    add_kernel_symbols(path, *shift, addresses, symbols);
    return std::move(symbols).finish("");
  }
  return std::move(symbols).finish(is_running || !is_own_list
                                       ? list + " is missing, hides its addresses, or is of another boot"
                                       : "it is not the running kernel");
}

}  // namespace profkit

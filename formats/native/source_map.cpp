#include "formats/native/source_map.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <filesystem>
#include <mutex>

#include "formats/native/debug_info.h"
#include "formats/native/elf_symbols.h"
#include "formats/native/unwind_table.h"
#include "libanalysis/names/demangle.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

/// What the threads share that map the parts of one binary.
struct SharedBinary {
  Binary& binary;
  std::span<const std::uint64_t> addresses;
  ElfSymbols symbols{binary, addresses};
  std::mutex mutex{};  ///< For the binary.
};

class SourceMapper {
 public:
  /// `indexes` are those of its own addresses.
  SourceMapper(SharedBinary& shared, DwarfFile::Handles handles, const std::vector<std::uint32_t>& indexes)
      : shared_(shared),
        indexes_(indexes),
        addresses_(own_addresses()),
        debug_(std::move(handles), addresses_),
        inlined_functions_(debug_.functions.size(), SourceMap::kNone) {
    map_.strings.intern({});
  }

  SourceMap run() && {
    find_symbols_of_inlined();
    add_calls();
    map_.places.reserve(addresses_.size());
    for (std::size_t index = 0; index < addresses_.size(); ++index) add_place(index);
    return std::move(map_);
  }

 private:
  /// What a scope of the debug information is in the map.
  struct Scope {
    std::uint32_t outermost_function;  // of the debug information
    std::uint32_t call;
  };

  std::vector<std::uint64_t> own_addresses() const {
    std::vector<std::uint64_t> addresses;
    for (const std::uint32_t index : indexes_) addresses.push_back(shared_.addresses[index]);
    return addresses;
  }

  /// A function must have one name, whether it was inlined or not.
  void find_symbols_of_inlined() {
    for (const DebugInfo::Scope& scope : debug_.scopes) {
      const DebugInfo::Function& function = debug_.functions[scope.function];
      if (scope.outer == DebugInfo::kNone || function.linkage_name != nullptr) continue;
      if (const std::optional<std::uint64_t> start = debug_.own_code_of(function)) own_starts_.push_back(*start);
    }
    sort_unique(own_starts_);
    const std::lock_guard lock(shared_.mutex);
    if (!own_starts_.empty()) own_symbols_.emplace(shared_.binary, own_starts_);
  }

  std::string_view symbol_of_inlined(const DebugInfo::Function& function) const {
    const std::optional<std::uint64_t> start = debug_.own_code_of(function);
    if (!start || !own_symbols_) return {};
    const std::string_view symbol = (*own_symbols_)[index_in(own_starts_, *start)].name;
    // The compiler may have put another function with the same code in its place.
    Dwarf_Die entry = function.entry;
    const char* const name = dwarf_diename(&entry);
    std::string_view word = name == nullptr ? "" : name;
    take_prefix(word, "~");
    const bool is_operator = word.starts_with("operator");
    const bool is_its_own = is_operator || contains(symbol, take_until(word, '<'));
    return symbol.starts_with("_Z") && is_its_own ? symbol.substr(0, symbol.find('.')) : "";
  }

  void add_calls() {
    for (const DebugInfo::Scope& scope : debug_.scopes) {
      if (scope.outer == DebugInfo::kNone) {
        scopes_.push_back({scope.function, SourceMap::kNone});
        continue;
      }
      const Scope outer = scopes_[scope.outer];
      scopes_.push_back({outer.outermost_function, static_cast<std::uint32_t>(map_.calls.size())});
      map_.calls.push_back(
          {outer.call, inlined_function(scope.function), {path(scope.call_file, scope.folder), scope.call_line}});
    }
  }

  std::uint32_t inlined_function(std::uint32_t number) {
    std::uint32_t& known = inlined_functions_[number];
    if (known != SourceMap::kNone) return known;
    const DebugInfo::Function& function = debug_.functions[number];
    const std::string_view symbol =
        function.linkage_name != nullptr ? function.linkage_name : symbol_of_inlined(function);
    return known = add_function(symbol, &function);
  }

  void add_place(std::size_t index) {
    const DebugInfo::Place& place = debug_.places[index];
    const Scope scope =
        place.scope == DebugInfo::kNone ? Scope{SourceMap::kNone, SourceMap::kNone} : scopes_[place.scope];
    map_.places.push_back(
        {function_at(index, scope.outermost_function), scope.call, {path(place.file, place.folder), place.line}});
  }

  std::uint64_t function_start(std::uint64_t address) {
    const std::lock_guard lock(shared_.mutex);
    return shared_.binary.unwind_table().function_start(address).value_or(0);
  }

  std::uint32_t function_at(std::size_t index, std::uint32_t described) {
    const SymbolFinder::Symbol& symbol = shared_.symbols[indexes_[index]];
    const bool is_sure = symbol.size > 0 && !symbol.name.empty();
    const std::uint64_t start = is_sure ? symbol.start : function_start(addresses_[index]);
    // A symbol without a size does not reach into the next function.
    std::string_view name = start <= symbol.start ? symbol.name : "";
    const std::tuple key(name.empty() ? nullptr : name.data(), start, described);
    if (last_key_ == key) return last_function_;
    last_key_ = key;

    const DebugInfo::Function* const function = described == SourceMap::kNone ? nullptr : &debug_.functions[described];
    if (name.empty() && function != nullptr && function->linkage_name != nullptr) name = function->linkage_name;
    last_function_ = add_function(name, function);
    StringId& found = map_.functions.back().name;
    if (found == StringId::none && start != 0) found = map_.strings.intern(fmt::format("{:#x}", start));
    return last_function_;
  }

  std::uint32_t add_function(std::string_view symbol, const DebugInfo::Function* described) {
    SourceMap::Function function;
    if (!symbol.empty()) {
      const auto [known, is_new] = names_.try_emplace(symbol);
      if (is_new) known->second = {map_.strings.intern(demangled(symbol)), map_.strings.intern(symbol)};
      std::tie(function.name, function.linkage_name) = known->second;
      if (function.name == function.linkage_name) function.linkage_name = StringId::none;
    } else if (described != nullptr) {
      function.name = map_.strings.intern(debug_.qualified_name(*described));
    }
    if (described != nullptr) {
      function.file = path(described->file, described->folder);
      function.first_line = described->first_line;
    }
    map_.functions.push_back(function);
    return static_cast<std::uint32_t>(map_.functions.size() - 1);
  }

  StringId path(const char* file, const char* folder) {
    if (file == nullptr) return StringId::none;
    const auto [known, is_new] = paths_.try_emplace(file);
    if (!is_new) return known->second;
    // A folder that is relative itself, as in a distribution's packages, is in the path already.
    const std::filesystem::path whole =
        folder != nullptr && folder[0] == '/' ? std::filesystem::path(folder) / file : file;
    return known->second = map_.strings.intern(whole.lexically_normal().native());
  }

  SharedBinary& shared_;
  const std::vector<std::uint32_t>& indexes_;
  std::vector<std::uint64_t> addresses_;
  DebugInfo debug_;
  SourceMap map_;
  std::vector<Scope> scopes_;
  std::vector<std::uint32_t> inlined_functions_;
  std::vector<std::uint64_t> own_starts_;
  std::optional<ElfSymbols> own_symbols_;
  std::optional<std::tuple<const char*, std::uint64_t, std::uint32_t>> last_key_;
  std::uint32_t last_function_ = 0;
  absl::flat_hash_map<std::string_view, std::pair<StringId, StringId>> names_;
  absl::flat_hash_map<const void*, StringId> paths_;
};

void add_part(SourceMap& whole, const SourceMap& part, const std::vector<std::uint32_t>& indexes) {
  Column<StringId, StringId> strings;
  for (const std::string_view text : part.strings) strings.push_back(whole.strings.intern(text));
  const auto functions_before = static_cast<std::uint32_t>(whole.functions.size());
  const auto calls_before = static_cast<std::uint32_t>(whole.calls.size());
  const auto moved_call = [&](std::uint32_t call) { return call == SourceMap::kNone ? call : calls_before + call; };
  for (const auto& [name, linkage_name, file, first_line] : part.functions)
    whole.functions.push_back({strings[name], strings[linkage_name], strings[file], first_line});
  for (const auto& [outer, function, line] : part.calls)
    whole.calls.push_back({moved_call(outer), functions_before + function, {strings[line.file], line.number}});
  for (std::size_t place = 0; place < indexes.size(); ++place) {
    const auto& [function, call, line] = part.places[place];
    whole.places[indexes[place]] = {functions_before + function, moved_call(call), {strings[line.file], line.number}};
  }
}

}  // namespace

SourceMap map_source(Binary& binary, std::span<const std::uint64_t> addresses, bool reads_debug_info) {
  constexpr std::size_t kBytesForAPart = 8 << 20;  // each part reads the head of every unit again, so less does not pay
  const DwarfFile dwarf = reads_debug_info && !addresses.empty() ? DwarfFile(binary) : DwarfFile();
  constexpr std::size_t kBytesForAnAddress = 256;  // many addresses reach into more of the entries
  const std::size_t work = dwarf.size() == 0 ? 0 : dwarf.size() + addresses.size() * kBytesForAnAddress;
  const std::size_t count = std::min<std::size_t>(work / kBytesForAPart + 1, thread_count());
  SharedBinary shared{binary, addresses};
  std::vector<DwarfFile::Handles> handles(count);
  for (DwarfFile::Handles& own : handles) own = dwarf.open();

  const std::vector<std::vector<std::uint32_t>> indexes = split_by_units(handles.front().own.get(), addresses, count);
  std::vector<SourceMap> parts(count);
  for_each_index(count, [&](std::size_t part) {
    parts[part] = SourceMapper(shared, std::move(handles[part]), indexes[part]).run();
  });
  if (count == 1) return std::move(parts.front());

  SourceMap whole{.places = std::vector<SourceMap::Place>(addresses.size())};
  for (std::size_t part = 0; part < count; ++part) add_part(whole, parts[part], indexes[part]);
  return whole;
}

}  // namespace profkit

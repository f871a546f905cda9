#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "formats/firefox/tables.h"
#include "formats/io/codec.h"
#include "libanalysis/support/text.h"

// Profiles as the Firefox Profiler saves them and samply writes them.
namespace profkit::firefox {
namespace {

Json entry(Json list, Json index, std::string_view what) {
  return list[index.row_in(list.size(), what).value_or(list.size())];
}

/// The symbols that samply saves beside a profile.
class Sidecar {
 public:
  explicit Sidecar(const Input& profile) {
    using std::filesystem::path;
    std::error_code ignored;
    const std::string real = canonical(path(profile.name()), ignored);  // it may be open by its descriptor
    for (path name : {path(profile.name()), path(real), path(without_compression_ending(real))}) {
      if (document_ || !is_regular_file(name.replace_extension("syms.json"), ignored)) continue;
      Input input = Input::open(name);
      const Json root = document_.emplace(input, std::initializer_list<std::string_view>{"frames"}).root();
      for (const std::size_t index : root["data"].rows()) {
        const Json library = root["data"][index];
        std::vector<Symbol>& symbols = libraries_[key_of(library["debug_name"], library["debug_id"])];
        for (const std::size_t row : library["symbol_table"].rows()) {
          const Json symbol = library["symbol_table"][row];
          symbols.push_back({symbol["rva"].integer(), symbol["size"].integer_or(0),
                             entry(root["string_table"], symbol["symbol"], "string").text()});
        }
        // These need not lie within their symbol's size, which may be unknown.
        for (const std::size_t row : library["known_addresses"].rows()) {
          const Json known = library["known_addresses"][row];
          const Json symbol = entry(library["symbol_table"], known[1], "symbol");
          symbols.push_back({known[0].integer(), 1, entry(root["string_table"], symbol["symbol"], "string").text()});
        }
        std::stable_sort(symbols.begin(), symbols.end(),
                         [](const Symbol& a, const Symbol& b) { return a.start < b.start; });
      }
    }
  }

  bool exists() const { return document_.has_value(); }

  std::string_view name_at(Json library, std::int64_t address) const {
    const auto found = libraries_.find(key_of(library["debugName"], library["breakpadId"]));
    if (found == libraries_.end()) return {};
    const std::vector<Symbol>& symbols = found->second;
    const auto after =
        std::partition_point(symbols.begin(), symbols.end(), [&](const Symbol& s) { return s.start <= address; });
    return after != symbols.begin() && address - after[-1].size < after[-1].start ? after[-1].name : "";
  }

 private:
  struct Symbol {
    std::int64_t start, size;
    std::string_view name;
  };

  /// The two files spell an id differently: as a UUID, and in capitals with an age after it.
  static std::string key_of(Json name, Json id) {
    constexpr std::size_t kDigits = 32;
    std::string key;
    for (const char c : id.text()) {
      if (is_hex_digit(c) && key.size() < kDigits) key += static_cast<char>(c | 0x20);
    }
    return key.append(name.text());
  }

  std::optional<JsonDocument> document_;
  std::map<std::string, std::vector<Symbol>> libraries_;
};

/// A row of the frames or the functions. From versions 71 and 75 on, its flags say which of its fields have a value.
class FlaggedRow {
 public:
  FlaggedRow(Json table, std::optional<std::size_t> row) : table_(row ? table : Json()), row_(row.value_or(0)) {
    if (const Json flags = (*this)["flags"]; !flags.is_null()) flags_ = flags.integer();
  }

  Json operator[](std::string_view field) const { return table_[field][row_]; }
  bool has_flag(std::int64_t flag) const { return (flags_.value_or(0) & flag) != 0; }
  Json if_flagged(std::int64_t flag, std::string_view field) const {
    return !flags_ || has_flag(flag) ? (*this)[field] : Json();
  }

 private:
  Json table_;
  std::size_t row_;
  std::optional<std::int64_t> flags_;
};

enum FrameFlag { kIsInlined = 1, kHasAddress = 2, kHasCategory = 4, kHasLine = 16 };
enum FunctionFlag { kIsScript = 1, kHasResource = 4, kHasSource = 8, kHasFirstLine = 16, kHasFirstColumn = 32 };

/// Later versions move one table after another from the threads to `shared`.
class FrameReader {
 public:
  FrameReader(Json profile, Json thread, const Sidecar& sidecar)
      : sidecar_(sidecar),
        shared_(profile["shared"]),
        thread_(thread),
        categories_(profile["meta"]["categories"]),
        libraries_(thread["libs"].is_null() ? profile["libs"] : thread["libs"]) {}

  Json table(std::string_view name) const { return shared_[name].is_null() ? thread_[name] : shared_[name]; }

  void require_known_layout(const Version& version) const {
    version.require("frameTable", frames_, {"func"});
    version.require("frameTable", frames_, {"flags", "inlineDepth"});
    version.require("funcTable", functions_, {"name"});
    version.require("funcTable", functions_, {"flags", "isJS"});
    version.require("shared data", shared_["stringArray"].is_null() ? thread_ : shared_, {"stringArray"});
  }

  Column<FrameId> read(StackCollector& collector, bool keeps_mappings) const {
    Column<MappingId> mappings;
    for (const std::size_t row : libraries_.rows())
      mappings.push_back(keeps_mappings ? mapping_of(libraries_[row], collector.profile.symbols) : MappingId::none);
    Column<FrameId> frames;
    for (const std::size_t row : frames_["func"].rows())
      frames.push_back(collector.frame(text_of({frames_, row}, mappings)));
    return frames;
  }

 private:
  std::string_view string(Json index) const { return entry(strings_, index, "string").text(); }

  FrameText text_of(const FlaggedRow& own, const Column<MappingId>& mappings) const {
    const FlaggedRow owner(functions_, own["func"].row_in(functions_["name"].size(), "function"));
    const auto line = [](Json number) {
      return static_cast<std::uint32_t>(std::max<std::int64_t>(number.integer_or(0), 0));
    };
    const std::int64_t address = own.if_flagged(kHasAddress, "address").integer_or(-1);
    const Json resource = owner.if_flagged(kHasResource, "resource");
    const Json library_row =
        own["lib"].is_null() ? entry(resources_["lib"], resource, "resource") : own.if_flagged(kHasAddress, "lib");
    const Json library = entry(libraries_, library_row, "library");
    const Json file = sources_.is_null()
                          ? owner["fileName"]
                          : entry(sources_["filename"], owner.if_flagged(kHasSource, "source"), "source");
    FrameText frame{.function = {string(owner["name"]), path_of(library), string(file)},
                    .first_line = line(owner.if_flagged(kHasFirstLine, "lineNumber")),
                    .first_column = line(owner.if_flagged(kHasFirstColumn, "columnNumber")),
                    .line = line(own.if_flagged(kHasLine, "line")),
                    .address = address < 0 ? 0 : static_cast<std::uint64_t>(address),
                    .inlined = own.has_flag(kIsInlined) || own["inlineDepth"].integer_or(0) > 0};
    if (address >= 0 && !library.is_null()) frame.mapping = mappings[static_cast<std::size_t>(library_row.integer())];
    FunctionView& function = frame.function;
    constexpr int kLibraryResource = 1;
    if (library.is_null() && entry(resources_["type"], resource, "resource").integer_or(0) == kLibraryResource)
      function.object = string(entry(resources_["name"], resource, "resource"));
    const std::string_view category =
        categories_[static_cast<std::size_t>(own.if_flagged(kHasCategory, "category").integer_or(-1))]["name"].text();
    if (owner.has_flag(kIsScript) || owner["isJS"].is_true()) {
      function.kind = FunctionKind::interpreted;
    } else if (category == "Kernel") {
      function.kind = FunctionKind::kernel;
    } else if (function.object.empty() && address < 0 && !function.name.starts_with("0x") && category != "Native") {
      function.kind = FunctionKind::label;
    }
    if (sidecar_.exists() && address >= 0 && function.name.starts_with("0x")) {
      if (const std::string_view name = sidecar_.name_at(library, address); !name.empty()) function.name = name;
    }
    return frame;
  }

  const Sidecar& sidecar_;
  Json shared_, thread_, categories_, libraries_;
  Json strings_ = table("stringArray"), frames_ = table("frameTable"), functions_ = table("funcTable");
  Json resources_ = table("resourceTable"), sources_ = shared_["sources"];
};

}  // namespace

void read_processed(Json profile, const Input& input, StackCollector& collector) {
  const Json meta = profile["meta"];
  const Version version("processed", meta["preprocessedProfileVersion"], 8, 75);
  const Sidecar sidecar(input);

  // Without symbols, a frame is little more than its address, and may get its name later.
  const bool keeps_mappings = collector.detail().positions || (!meta["symbolicated"].is_true() && !sidecar.exists());
  Column<StackId> stacks;
  for (const std::size_t index : profile["threads"].rows()) {
    const Json thread = profile["threads"][index];
    const FrameReader frames(profile, thread, sidecar);
    frames.require_known_layout(version);
    version.require_stacks_and_samples(frames.table("stackTable"), thread);
    if (index == 0 || profile["shared"]["stackTable"].is_null())
      stacks = read_stacks(frames.table("stackTable"), frames.read(collector, keeps_mappings), collector);
    read_samples(thread, meta, 0, stacks, collector);
  }
}

}  // namespace profkit::firefox

#include "libanalysis/model/symbols.h"

#include <algorithm>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

bool is_kernel_object(std::string_view path) {
  const std::string_view name = base_name(path);
  if (name.starts_with('[')) {
    // perf brackets the kernel and its modules, but also memory of the process that is not a file.
    for (const std::string_view other : {"[vdso", "[vsyscall]", "[vectors]", "[sigpage]", "[uprobes]", "[heap]",
                                         "[stack", "[anon", "[unknown]", "[JIT"}) {
      if (name.starts_with(other)) return false;
    }
    return true;
  }
  return name.starts_with("vmlinux") || name.starts_with("bpf_prog_") || name.ends_with(".ko") ||
         contains(name, ".ko.");
}

}  // namespace

bool is_nameless(std::string_view name) {
  return name == kNoSymbol || (name.starts_with("0x") && std::all_of(name.begin() + 2, name.end(), is_hex_digit));
}

Symbols::Symbols() {
  strings.intern({});
  objects.intern({});
  files.intern({});
  mappings.intern({});
  label_sets.intern({});
}

FunctionId Symbols::intern_function(const Function& function, FunctionDetails details) {
  const FunctionId id = functions_.intern(function);
  if (row_of(id) == details_.size()) {
    while (is_kernel_.size() < objects.size()) {
      is_kernel_.push_back(is_kernel_object(objects[static_cast<ObjectId>(is_kernel_.size())]));
    }
    if (is_kernel_[function.object]) details.kind = FunctionKind::kernel;
    details_.push_back(details);
  }
  return id;
}

FunctionId Symbols::intern_function(std::string_view object, std::string_view file, std::string_view name,
                                    FunctionDetails details) {
  return intern_function({objects.intern(object), files.intern(file), strings.intern(name)}, details);
}

Column<StringId, ObjectId> Symbols::build_ids() const {
  Column<StringId, ObjectId> ids(objects.size());
  for (const Mapping& mapping : mappings) {
    if (mapping.build_id != StringId::none) ids[mapping.object] = mapping.build_id;
  }
  for (const Mapping& mapping : mappings) {
    if (mapping.build_id != StringId::none && mapping.build_id != ids[mapping.object])
      ids[mapping.object] = StringId::none;
  }
  return ids;
}

Label Symbols::text_label(std::string_view key, std::string_view text) {
  return {.key = strings.intern(key), .text = strings.intern(text)};
}

Label Symbols::number_label(std::string_view key, std::int64_t number) {
  return {.key = strings.intern(key), .number = number};
}

std::optional<Label> Symbols::find_label(LabelSetId labels, std::string_view key) const {
  for (const Label& label : label_sets[labels]) {
    if (strings[label.key] == key) return label;
  }
  return std::nullopt;
}

}  // namespace profkit

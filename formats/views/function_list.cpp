#include "formats/views/function_list.h"

#include <fmt/format.h>

#include "formats/views/views.h"
#include "libanalysis/names/names.h"
#include "libanalysis/names/short_names.h"
#include "libanalysis/support/printable.h"

namespace profkit {

std::size_t FunctionList::number_of(const FunctionView& function) {
  std::string key = fmt::format("{}{}{} {} {}", function.name, function.object, function.file, function.name.size(),
                                function.object.size());
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = numbers_.try_emplace(std::move(key), functions_.size());
  if (is_new) {
    const std::string_view texts = entry->first;
    functions_.push_back(
        {texts.substr(0, function.name.size()), texts.substr(function.name.size(), function.object.size()),
         texts.substr(function.name.size() + function.object.size(), function.file.size()), function.kind});
  }
  return entry->second;
}

FunctionView FunctionList::operator[](std::size_t number) const {
  const std::lock_guard lock(mutex_);
  if (number >= functions_.size()) throw Error("there is no such function");
  return functions_[number];
}

std::vector<FunctionView> FunctionList::from(std::size_t first) const {
  const std::lock_guard lock(mutex_);
  const std::span<const FunctionView> rest = std::span(functions_).subspan(std::min(first, functions_.size()));
  return {rest.begin(), rest.end()};
}

std::vector<std::string_view> FunctionList::names() const {
  std::vector<std::string_view> names;
  for (const FunctionView& function : from(0)) names.push_back(function.name);
  return names;
}

void FunctionList::write(std::size_t first, JsonWriter& json) const {
  const std::vector<FunctionView> functions = from(first);
  InternTable<std::string_view, StringId> paths;
  json.begin_object().field("first", first);
  json.column("object", functions, [&](const FunctionView& own) { return row_of(paths.intern(own.object)); });
  json.column("file", functions, [&](const FunctionView& own) { return row_of(paths.intern(own.file)); });
  json.column("paths", paths, printable);
  json.column("hue", functions, hue_of);

  // Searches go by the recorded name, as passes do.
  json.column("recorded", functions, [](const FunctionView& own) {
    return readable_name(own) == own.name ? std::string() : printable(own.name);
  });

  // The whole name, and then ever shorter spellings of it.
  json.key("names").begin_array();
  for (const FunctionView& function : functions) {
    const std::string name = printable(readable_name(function));
    json.begin_array().value(name);
    for (const std::string& shorter : short_names(name)) {
      if (shorter != name) json.value(shorter);
    }
    json.end_array();
  }
  json.end_array().end_object();
}

}  // namespace profkit

#include <filesystem>
#include <fstream>

#include "tests/support/profiles.h"

namespace profkit {
namespace {

/// Stands for each format's own folder. Those do not include one another.
constexpr std::string_view kAnyFormat = "formats/*";

/// A folder may include only itself and those before it.
constexpr std::string_view kLayers[] = {"libanalysis/support",
                                        "libanalysis/model",
                                        "libanalysis/names",
                                        "libanalysis/flow",
                                        "libanalysis/attribution",
                                        "libanalysis/engines",
                                        "libanalysis/measure",
                                        "libanalysis/passes",
                                        "libanalysis/diff",
                                        "libanalysis/reports",
                                        "formats/io",
                                        "formats/common",
                                        "formats/native",
                                        kAnyFormat,
                                        "formats/table",
                                        "formats/requests",
                                        "api/profkit",
                                        "apps/viewer",
                                        "apps/*"};

/// "formats/io" for "formats/io/input.h".
std::string folder_of(std::string_view path) { return std::string(path.substr(0, path.find('/', path.find('/') + 1))); }

std::ptrdiff_t layer_of(const std::string& folder) {
  const auto place = [](std::string_view name) { return std::find(std::begin(kLayers), std::end(kLayers), name); };
  const std::string_view* layer = place(folder);
  if (layer == std::end(kLayers)) layer = place(folder.substr(0, folder.find('/')) + "/*");
  EXPECT_NE(layer, std::end(kLayers)) << folder << " has no layer";
  return layer - std::begin(kLayers);
}

TEST(Layout, IncludesRunOneWay) {
  const std::filesystem::path root = PROFKIT_SOURCE_DIR;
  int checked = 0;
  for (const char* top_folder : {"libanalysis", "formats", "api", "apps"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root / top_folder)) {
      if (entry.path().extension() != ".h" && entry.path().extension() != ".cpp") continue;
      const std::string path = entry.path().lexically_relative(root);
      std::ifstream file(entry.path());
      for (std::string line; std::getline(file, line);) {
        std::string_view rest = line;
        if (!take_prefix(rest, "#include \"") || rest.ends_with(".inc\"")) continue;
        const std::string_view folder = rest.starts_with("profkit/") ? "api/profkit/" : rest;
        const std::string included = folder_of(folder);
        ++checked;
        EXPECT_TRUE(included == folder_of(path) || layer_of(included) < layer_of(folder_of(path)))
            << path << ": " << line;
      }
    }
  }
  EXPECT_GT(checked, 500);
}

}  // namespace
}  // namespace profkit

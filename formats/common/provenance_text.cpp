#include "formats/common/provenance_text.h"

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr std::string_view kBlame = "Estimated by: ";

}  // namespace

std::vector<std::string> comments_with_provenance(const Metadata& metadata) {
  std::vector<std::string> lines = metadata.comments;
  for (std::string& line : list_caveats(metadata.provenance, &Caveat::sentence)) lines.push_back(std::move(line));
  for (const std::string& pass : metadata.provenance.estimated_by) lines.push_back(std::string(kBlame) + pass);
  return lines;
}

bool read_provenance(std::string_view comment, Provenance& provenance) {
  for (const Caveat& caveat : kCaveats) {
    if (comment == caveat.sentence) return provenance.*caveat.flag = true;
  }
  if (!take_prefix(comment, kBlame)) return false;
  provenance.blame(comment);
  return true;
}

}  // namespace profkit

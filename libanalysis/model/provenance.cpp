#include "libanalysis/model/provenance.h"

#include <algorithm>

namespace profkit {

void Provenance::blame(std::string_view pass) {
  if (std::find(estimated_by.begin(), estimated_by.end(), pass) == estimated_by.end()) estimated_by.emplace_back(pass);
}

void Provenance::add(const Provenance& other) {
  for (const Caveat& caveat : kCaveats) this->*caveat.flag |= other.*caveat.flag;
  for (const std::string& pass : other.estimated_by) blame(pass);
}

std::vector<std::string> list_caveats(const Provenance& provenance, std::string_view Caveat::*field) {
  std::vector<std::string> texts;
  for (const Caveat& caveat : kCaveats) {
    if (provenance.*caveat.flag) texts.emplace_back(caveat.*field);
  }
  return texts;
}

}  // namespace profkit

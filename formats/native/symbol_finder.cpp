#include "formats/native/symbol_finder.h"

#include <algorithm>

#include "libanalysis/support/column.h"

namespace profkit {

void SymbolFinder::seek(std::uint64_t start) { next_ = index_in(addresses_, start); }

std::vector<SymbolFinder::Symbol> SymbolFinder::finish() && {
  std::vector<Symbol> result;
  Symbol sized, open;
  for (std::size_t i = 0; i < addresses_.size(); ++i) {
    if (sized_[i].size > 0) sized = sized_[i];
    if (!open_[i].name.empty()) open = open_[i];
    result.push_back(addresses_[i] - sized.start < sized.size ? sized
                     : open.start >= sized.start + sized.size ? open
                                                              : Symbol{});
  }
  return result;
}

}  // namespace profkit

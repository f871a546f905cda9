#include "libanalysis/passes/passes.h"

namespace profkit {
namespace {

Pass select(std::string_view verb, const Selector& selector, Select::Keep keep) {
  return {selector.describe(verb, Selector::Field::function), [=](const PassInput& input) {
            return Select{selector.match(input), keep};
          }};
}

}  // namespace

Pass focus(const Selector& selector) { return select("focus", selector, Select::Keep::through); }
Pass ignore(const Selector& selector) { return select("ignore", selector, Select::Keep::avoiding); }
Pass root_at(const Selector& selector) { return select("root-at", selector, Select::Keep::from); }

}  // namespace profkit

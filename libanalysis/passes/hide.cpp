#include "libanalysis/passes/hide.h"

namespace profkit {

Pass hide(const Selector& selector) {
  return {selector.describe("hide"), [=](const PassInput& input) { return Splice{selector.match(input)}; }};
}

}  // namespace profkit

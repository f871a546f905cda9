#pragma once

#include <map>
#include <set>

#include "formats/common/format.h"
#include "formats/native/code.h"

namespace profkit {

/// The binaries of one recording on this machine. After a reader is done, they name its addresses.
class Binaries : public BinaryIndex {
 public:
  explicit Binaries(const ReadOptions& options) : options_(options) {}

  bool has_binary(std::string_view object) override;
  bool offer_instructions(std::string_view object) override;

  /// Gives nameless code its names, files and lines, and the offered instructions their inlined frames. Returns the
  /// objects that it had to leave alone since the binary there does not fit.
  std::vector<std::string> name_addresses(Profile& profile, AddressKind kind);

  Code& code(std::string_view object, std::string_view build_id = "");
  bool was_offered(std::string_view object) const { return offered_.contains(object); }
  const ReadOptions& options() const { return options_; }

 private:
  const ReadOptions& options_;
  std::map<std::pair<std::string, std::string>, Code> code_;
  std::set<std::string, std::less<>> offered_;
};

// The same for each kind of body.
std::vector<std::string> name_stack_addresses(Profile& profile, Binaries& binaries, AddressKind kind);
std::vector<std::string> name_graph_addresses(Profile& profile, Binaries& binaries);

/// valgrind knows no object for the stubs that it does not skip, and gives their addresses in the process.
void name_plt_stubs(Profile& profile, Binaries& binaries);

/// The address that a nameless function is called by.
std::optional<std::uint64_t> address_in_name(std::string_view name);

}  // namespace profkit

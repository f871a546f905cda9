#pragma once

#include "formats/callgrind/name_tables.h"

namespace profkit::callgrind {

/// Reads the comments that profkit writes among the functions.
class MarkReader {
 public:
  MarkReader(Profile& profile, NameTables& names) : profile_(profile), names_(names) {}

  /// `node` is that of the current block. Returns false if the comment is no such mark.
  bool read(std::string_view comment, std::optional<NodeId> node);

  // The next row takes these.
  bool is_estimated = false;
  bool is_divided = false;
  bool may_be_more = false;

 private:
  bool read_node_mark(std::string_view comment, NodeId id);
  void read_ranges(FunctionId function, std::string_view text);

  Profile& profile_;
  NameTables& names_;
};

}  // namespace profkit::callgrind

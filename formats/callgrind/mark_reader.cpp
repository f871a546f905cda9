#include "formats/callgrind/mark_reader.h"

#include "formats/callgrind/marks.h"
#include "libanalysis/support/text.h"

namespace profkit::callgrind {

bool MarkReader::read(std::string_view comment, std::optional<NodeId> node) {
  if (comment == kEstimatedMark) {
    is_estimated = true;
  } else if (comment == kDividedMark) {
    is_divided = true;
  } else if (comment == kMayBeMoreMark) {
    may_be_more = true;
  } else if (take_prefix(comment, kInlinedMark)) {
    names_.set_next_inline_site(parse_integer<std::uint32_t>(comment).value_or(0));
  } else if (take_prefix(comment, kNameLengthMark)) {
    names_.set_next_name_length(parse_integer<std::size_t>(comment).value_or(0));
  } else {
    return node && read_node_mark(comment, *node);
  }
  return true;
}

bool MarkReader::read_node_mark(std::string_view comment, NodeId id) {
  Node& node = profile_.graph()->nodes[id];
  if (const NodeMark* const mark = std::ranges::find(kNodeMarks, comment, &NodeMark::text);
      mark != std::end(kNodeMarks)) {
    node.*mark->flag = true;
  } else if (comment == kAnyLevelMark) {
    names_.mentions()[id].is_any_level = true;
  } else if (take_prefix(comment, kRangesMark)) {
    read_ranges(node.function, comment);
  } else if (take_prefix(comment, kRecordedNameMark)) {
    profile_.symbols.set_recorded_name(node.function, profile_.symbols.strings.intern(comment));
  } else {
    return false;
  }
  return true;
}

/// They only spare figures a mark, so a row that does not fit is passed over.
void MarkReader::read_ranges(FunctionId function, std::string_view text) {
  std::vector<Cost> ends;
  while (const std::optional<Cost> end = parse_integer<Cost>(take_word(text))) ends.push_back(*end);
  if (profile_.ranges.empty()) profile_.ranges = CostTable<FunctionId>(ends.size());
  if (ends.size() == profile_.ranges.width()) profile_.ranges.add(function, ends);
}

}  // namespace profkit::callgrind

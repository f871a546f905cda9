#pragma once

#include <array>
#include <optional>

#include "formats/io/input.h"
#include "libanalysis/model/profile.h"

namespace profkit::callgrind {

enum class Subposition : std::uint8_t { none, address, line, ignored };

using Subpositions = std::array<Subposition, 3>;

/// The `key: value` lines. A file has one or more parts, each a header and a body; settings carry over.
class Header {
 public:
  Header(Input& input, Profile& profile) : input_(input), profile_(profile) {}

  static bool is_key(std::string_view key);
  /// Whether a line with this key begins a new part if it comes after a body.
  static bool starts_part(std::string_view key) { return is_key(key) && key != "summary" && key != "totals"; }

  /// Throws an error without file or line.
  void read(std::string_view key, std::string_view value);
  void read_comment(std::string_view line);

  struct Part {
    std::span<const Cost> sums;
    std::uint64_t last_line;
    bool has_last_newline;
    bool is_simple;  ///< It has no calls, objects or compressed names.
  };
  /// Checks a part's self costs against what its header and footer claim.
  void end_part(const Part& part);
  /// Whether those claims confirm that no self cost is missing.
  bool has_all_self_costs() const { return has_all_self_costs_; }
  /// Defines the derived events, which may come before the events they use.
  void finish();

  /// The stored column of each cost on a line.
  const std::vector<std::size_t>& columns() const { return columns_; }
  Subpositions subpositions() const { return subpositions_; }
  bool has_addresses() const {
    return std::find(subpositions_.begin(), subpositions_.end(), Subposition::address) != subpositions_.end();
  }
  LabelSetId labels() const { return labels_; }
  bool has_totals() const { return totals_.has_value(); }
  bool counts_known() const { return counts_known_; }
  bool is_from_valgrind() const { return creator_.starts_with("callgrind-"); }
  bool is_from_profkit() const;
  bool is_from_cachegrind(bool is_simple) const;

 private:
  struct Definition {
    std::string name, formula, description;
  };

  bool is_from_xdebug() const;
  void define_cycle_estimate();
  std::string_view unit_of(std::string_view event) const;
  void read_description(std::string_view text);
  void read_events(std::string_view names);
  void read_positions(std::string_view names);
  void read_label(std::optional<std::int64_t>& field, std::string_view value);
  std::vector<Cost> read_costs(std::string_view text) const;
  std::optional<std::vector<Metric::Term>> parse_formula(std::string_view formula) const;

  Input& input_;
  Profile& profile_;
  std::string creator_, version_;
  std::vector<std::size_t> columns_;
  Subpositions subpositions_{Subposition::line};
  std::vector<Definition> definitions_;
  std::vector<std::pair<std::string, std::string>> units_;
  std::optional<std::int64_t> process_, thread_;
  LabelSetId labels_{};
  std::optional<std::string> summary_, totals_;
  bool describes_caches_ = false;
  bool counts_known_ = true;
  bool has_all_self_costs_ = true;
};

}  // namespace profkit::callgrind

#pragma once

#include <map>
#include <tuple>

#include "libanalysis/model/profile.h"

namespace profkit {

/// Moves cost from the lines of hidden files to lines of the function that has it.
///
/// Without inlined frames, a function has lines of the headers whose code was inlined into it. Recorders list lines in
/// the order of their addresses, so the function's own line before them is a guess at the call.
class HiddenLines {
 public:
  /// Moves the self rows. The rest must wait: the estimator goes by call sites, and a guess must not change its result.
  HiddenLines(Profile& profile, const FileSet& hidden_files);

  /// Moves the call sites, and the rows that were made from them since.
  void move_the_rest();

 private:
  bool is_hidden(FunctionId function, const Position& position) const;
  void move_self_rows(std::span<const std::uint32_t> rows, FunctionId function);
  void move(FunctionId function, Position& position);

  Profile& profile_;
  Graph& graph_;
  const FileSet& hidden_files_;
  std::map<std::tuple<FunctionId, FileId, std::uint32_t>, std::uint32_t> guesses_;
  FunctionSet has_guess_;
};

}  // namespace profkit

#pragma once

#include <string>
#include <variant>
#include <vector>

#include "libanalysis/model/profile.h"

namespace profkit {

/// Makes a profile from your own measurements: of stacks, or of self costs and calls, but not of both.
class ProfileBuilder {
 public:
  struct MetricName {
    std::string name;
    std::string unit = std::string(kEventsUnit);
  };
  using Costs = std::vector<Cost>;  ///< One for each metric.
  using Labels = std::vector<std::pair<std::string, std::variant<std::int64_t, std::string>>>;

  explicit ProfileBuilder(const std::vector<MetricName>& metrics);
  ProfileBuilder(std::initializer_list<MetricName> metrics) : ProfileBuilder(std::vector(metrics)) {}

  /// `stack` is outermost first. `time` is in nanoseconds.
  void add_stack(const std::vector<FunctionView>& stack, const Costs& costs, const Labels& labels = {},
                 std::int64_t time = Sample::kNoTime);

  void add_self(const FunctionView& function, const Costs& costs, std::uint32_t line = 0);
  /// `costs` are inclusive, and `line` is the caller's.
  void add_call(const FunctionView& caller, const FunctionView& callee, std::int64_t calls, const Costs& costs,
                std::uint32_t line = 0);

  Profile finish() &&;

 private:
  FunctionId intern(const FunctionView& function);
  NodeId node_of(const FunctionView& function);
  void check(const Costs& costs, bool is_stack);

  Profile profile_;
  StackTableBuilder stacks_;
  SampleTableBuilder samples_;
  Graph graph_;
  std::optional<bool> has_stacks_;
};

}  // namespace profkit

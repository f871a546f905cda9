#include "libanalysis/model/sum.h"

#include <map>
#include "libanalysis/model/event_name.h"
#include "libanalysis/model/memory_metrics.h"
#include "libanalysis/model/metric_sum.h"
#include "libanalysis/model/project.h"

namespace profkit {
namespace {

/// An object is loaded at another address in every process. All move to the first, or the sum would grow with each.
using KnownMappings = std::map<std::tuple<ObjectId, StringId, StringId, std::uint64_t, std::uint64_t>, MappingId>;

/// Copies one profile's symbols into another, and translates ids and costs.
class Import {
 public:
  Import(const Symbols& from, Symbols& into, KnownMappings& known, std::vector<Metric::Term> targets)
      : targets_(std::move(targets)) {
    copy_symbols(from, into, known);
  }

  FrameId operator()(FrameId id) const { return frames_[id]; }
  LabelSetId operator()(LabelSetId id) const { return label_sets_[id]; }
  Position operator()(const Position& p) const { return {files_[p.file], p.line, p.address}; }
  Node operator()(Node node) const {
    node.function = functions_[node.function];
    node.context = strings_[node.context];
    node.labels = label_sets_[node.labels];
    return node;
  }

  void add(std::span<Cost> sums, std::span<const Cost> costs) const {
    for (std::size_t column = 0; column < costs.size(); ++column)
      add_cost(sums[targets_[column].column], multiply_cost(costs[column], targets_[column].factor));
  }

 private:
  void copy_symbols(const Symbols& from, Symbols& into, KnownMappings& known) {
    for (const std::string_view text : from.strings) strings_.push_back(into.strings.intern(text));
    for (const std::string_view path : from.objects) objects_.push_back(into.objects.intern(path));
    for (const std::string_view path : from.files) files_.push_back(into.files.intern(path));
    for (Mapping mapping : from.mappings) {
      mapping.object = objects_[mapping.object];
      for (StringId* text : {&mapping.build_id, &mapping.debug_id, &mapping.debug_name, &mapping.debug_path})
        *text = strings_[*text];
      const auto [entry, is_new] = known.try_emplace(
          {mapping.object, mapping.build_id, mapping.debug_id, mapping.limit - mapping.start, mapping.file_offset});
      if (is_new) entry->second = into.mappings.intern(mapping);
      mappings_.push_back(entry->second);
    }
    for (const FunctionId id : from.functions().ids()) {
      const Function& f = from.functions()[id];
      FunctionDetails details = from.details(id);
      details.linkage_name = strings_[details.linkage_name];
      details.recorded_name = strings_[details.recorded_name];
      functions_.push_back(into.intern_function({objects_[f.object], files_[f.file], strings_[f.name]}, details));
    }
    for (const Frame& f : from.frames) {
      frames_.push_back(into.frames.intern(
          {functions_[f.function], mappings_[f.mapping], (*this)(f.position), f.inlined, f.is_folded, f.column}));
    }
    for (const LabelSet labels : from.label_sets) {
      std::vector<Label> copy;
      for (const Label& l : labels) copy.push_back({strings_[l.key], strings_[l.text], strings_[l.unit], l.number});
      label_sets_.push_back(into.label_sets.intern(copy));
    }
  }

  Column<StringId, StringId> strings_;
  Column<ObjectId, ObjectId> objects_;
  Column<FileId, FileId> files_;
  Column<MappingId, MappingId> mappings_;
  Column<FunctionId, FunctionId> functions_;
  Column<FrameId, FrameId> frames_;
  Column<LabelSetId, LabelSetId> label_sets_;
  std::vector<Metric::Term> targets_;
};

void add_metadata(Metadata& sum, const Metadata& part) {
  if (sum.start_time == 0 || (part.start_time != 0 && part.start_time < sum.start_time)) {
    sum.start_time = part.start_time;
  }
  add_cost(sum.duration, part.duration);
  if (sum.drop_frames != part.drop_frames || sum.keep_frames != part.keep_frames)
    sum.drop_frames = sum.keep_frames = "";
  if (sum.period.amount == 0 && sum.recorded_as == part.recorded_as) sum.period = part.period;
  // The longest period gives the widest noise, which holds for all parts.
  if (sum.period.name == part.period.name && sum.period.unit == part.period.unit)
    sum.period.amount = std::max(sum.period.amount, part.period.amount);
  sum.provenance.add(part.provenance);
  for (const std::string& pass : part.passes) {
    if (std::find(sum.passes.begin(), sum.passes.end(), pass) == sum.passes.end()) sum.passes.push_back(pass);
  }
}

}  // namespace

class ProfileSum::State {
 public:
  void add(const Profile& part) {
    if (sum_.metrics.stored.empty()) {
      sum_.metadata = part.metadata;
    } else {
      add_metadata(sum_.metadata, part.metadata);
    }
    ++part_count_;
    // Peaks and their sums share a column, which finish() names.
    const bool has_sum = part.metrics.has(kSumOfPeaks);
    sum_.metrics.rename(has_sum ? kPeakSpace.name : kSumOfPeaks, has_sum ? kSumOfPeaks : kPeakSpace.name);
    const MetricSum::Plan plan = metrics_.add(part, sum_.metrics);
    for (const Metric::Term& term : plan.rescaled) rescale(term);
    const Import import(part.symbols, sum_.symbols, mappings_, plan.targets);
    samples_.widen(sum_.metrics.stored.size());
    graph_.self.widen(sum_.metrics.stored.size());
    graph_.arcs.widen(sum_.metrics.stored.size());
    std::visit([&](const auto& body) { add_body(body, import); }, part.body);
  }

  std::vector<std::string> partial_metrics() const {
    std::vector<std::string> names;
    for (const Metric& metric : sum_.metrics.all()) {
      const auto is_in_all = [&](const Metric::Term& term) { return metrics_.is_in_all(term.column); };
      // A run need not have used every kind of core.
      if (EventName(sampled_event(metric.name)).is_of_one_core_kind()) continue;
      if (!std::all_of(metric.terms.begin(), metric.terms.end(), is_in_all)) names.push_back(metric.name);
    }
    return names;
  }

  Profile finish() {
    sum_.body = Stacks{std::move(stacks_).finish(), std::move(samples_).finish()};
    if (has_graph_) {
      if (!sum_.stacks()->samples.empty()) {
        std::vector<Metric::Term> same_columns;
        for (const Metric& metric : sum_.metrics.stored) same_columns.push_back(metric.terms.front());
        const Symbols symbols = sum_.symbols;
        add_body(project(*sum_.stacks(), symbols), Import(symbols, sum_.symbols, mappings_, same_columns));
      }
      graph_.nodes.append(nodes_.begin(), nodes_.size());
      // An arc that is exact in one part may be missing from another.
      doubt_all_open_pairs(graph_, sum_.symbols.functions().size());
      if (!graph_.counts_known) {
        for (Arc& arc : graph_.arcs) arc.calls = 0;
      }
      sum_.body = std::move(graph_);
    }
    if (part_count_ > 1) sum_.metrics.rename(kPeakSpace.name, kSumOfPeaks);
    validate(sum_);
    return std::move(sum_);
  }

 private:
  void rescale(Metric::Term term) {
    samples_.scale(term.column, term.factor);
    graph_.self.scale(term.column, term.factor);
    graph_.arcs.scale(term.column, term.factor);
    const Metric& metric = sum_.metrics.stored[term.column];
    Period& period = sum_.metadata.period;
    if (period.name == metric.name) period = {multiply_cost(period.amount, term.factor), metric.name, metric.unit};
  }

  void add_body(const Stacks& part, const Import& import) {
    Column<StackId, StackId> stacks(part.table.size());
    for (const StackId id : part.table.ids()) {
      if (id != StackId::none) stacks[id] = stacks_.push(stacks[part.table[id].parent], import(part.table[id].frame));
    }
    for (const std::size_t row : part.samples.ids()) {
      const Sample& sample = part.samples[row];
      import.add(samples_.costs_of({stacks[sample.stack], import(sample.labels), sample.time}),
                 part.samples.costs(row));
    }
  }

  void add_body(const Graph& part, const Import& import) {
    has_graph_ = true;
    graph_.counts_known = graph_.counts_known && part.counts_known;
    Column<NodeId, NodeId> nodes;
    for (const Node& node : part.nodes) nodes.push_back(nodes_.intern(import(node)));
    for (const std::size_t row : part.self.ids()) {
      const SelfCost& self = part.self[row];
      import.add(graph_.self.add({nodes[self.node], self.estimated, self.divided, import(self.position)}),
                 part.self.costs(row));
    }
    for (const std::size_t row : part.arcs.ids()) {
      Arc arc = part.arcs[row];
      arc.caller = nodes[arc.caller];
      arc.callee = nodes[arc.callee];
      arc.site = import(arc.site);
      import.add(graph_.arcs.add(arc), part.arcs.costs(row));
    }
    for (Jump jump : part.jumps) {
      jump.from = nodes[jump.from];
      jump.to = nodes[jump.to];
      jump.source = import(jump.source);
      jump.target = import(jump.target);
      graph_.jumps.push_back(jump);
    }
    if (row_count(graph_) > 2 * compacted_rows_) {
      graph_.nodes.resize(nodes_.size());
      compact_rows(graph_);
      graph_.nodes.clear();
      compacted_rows_ = row_count(graph_);
    }
  }

  static std::size_t row_count(const Graph& graph) { return graph.self.size() + graph.arcs.size(); }

  Profile sum_;
  MetricSum metrics_;
  KnownMappings mappings_;
  StackTableBuilder stacks_;
  SampleTableBuilder samples_;
  Graph graph_;  // its nodes are in nodes_ until the end
  InternTable<Node, NodeId> nodes_;
  std::size_t compacted_rows_ = 0;
  bool has_graph_ = false;
  std::size_t part_count_ = 0;
};

ProfileSum::ProfileSum() : state_(std::make_unique<State>()) {}
ProfileSum::~ProfileSum() = default;

void ProfileSum::add(const Profile& part) { state_->add(part); }
std::vector<std::string> ProfileSum::partial_metrics() const { return state_->partial_metrics(); }
Profile ProfileSum::finish() && { return state_->finish(); }

}  // namespace profkit
